/* "names" lines: where each sampled address lay, so that the records need no other file. */
#pragma once

#include "symbols/samples.h"

#include <stdio.h>

/* Gives the most detailed of their stored places to the samples that the program's lines cover, and
 * adds the notes that were stored with them, as new strings. */
void stored_names_apply(const struct dataset *dataset, const struct program *program,
                        GArray *samples, GPtrArray *notes);

/* Gathers one program's places, from samples in the order of time. */
struct name_store;

struct name_store *name_store_new(void);
/* A place of NULL is one that must not be stored. */
void name_store_add(struct name_store *store, const struct sample *sample,
                    const struct code_place *place);
/* Writes the lines, and frees the store. */
void name_store_finish(struct name_store *store, const struct program *program,
                       const GPtrArray *notes, FILE *output);
