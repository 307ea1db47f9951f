/* From a program's samples to their places: by the stored names, and else by the files. */
#pragma once

#include "symbols/samples.h"

#include <stdio.h>

struct resolver {
    const struct dataset *dataset;
    struct native_code *native;
    struct sample_losses losses;
    GHashTable *notes;       /* a set of texts */
    GHashTable *unavailable; /* the same, about files for want of which samples have no name */
};

struct resolver *resolver_new(const struct dataset *dataset);
void resolver_free(struct resolver *resolver);

/* The first few of a set of texts, sorted, and then how many more there are. It ends with NULL. */
const char *const *texts_in_brief(GHashTable *texts, struct pool *pool);

/* A new array of struct sample, in the order of time, each with an interned place. What it took
 * files to find is written to `names`, unless that is NULL. */
GArray *resolver_samples(struct resolver *resolver, const struct program *program, FILE *names);

/* Reads records for names_store(); with a `run` other than 0, that run's only. On failure it says
 * so, and returns NULL. */
struct dataset *names_read(const char *const *paths, uint64_t run);
/* Writes the "names" lines that the records lack. Returns texts_in_brief() about the files that it
 * could not use. */
const char *const *names_store(const struct dataset *dataset, FILE *output);
