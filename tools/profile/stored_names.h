/* "names" lines: where each sampled address lay, so that the records need no other file. */
#pragma once

#include "records/dataset.h"

#include <stdio.h>

struct stored_names;

/* Adds the notes that were stored with the program's names to a set of new strings. */
struct stored_names *stored_names_of(const struct dataset *dataset, const struct program *program,
                                     GHashTable *notes);
void stored_names_free(struct stored_names *names);
/* The most detailed of the stays that cover the sample, or NULL. */
const struct stay *stored_names_find(const struct stored_names *names, const struct sample *sample);

/* Gathers one program's places, from samples in the order of time. */
struct name_store;

struct name_store *name_store_new(void);
/* A place of NULL is one that must not be stored. The address stays there until `until_us`. */
void name_store_add(struct name_store *store, const struct sample *sample,
                    const struct code_place *place, uint64_t until_us);
/* Writes the lines, and frees the store. */
void name_store_finish(struct name_store *store, const struct program *program,
                       const GPtrArray *notes, FILE *output);
