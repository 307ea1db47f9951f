/* Samples with their places: by the stored names, and else by the files. The dataset must have been
 * read with NEEDS_SAMPLES. */
#pragma once

#include "records/dataset.h"
#include "records/frame.h"

#include <stdio.h>

/* What is kept from one program to the next. */
struct profile {
    const struct dataset *dataset;
    struct resolver *resolver;
    struct sample_losses losses;
};

/* Unless it `needs_lines`, a place may lack a line that its binary has. Stacks always need them,
 * for their inlined functions. */
struct profile *profile_new(const struct dataset *dataset, bool needs_lines);
void profile_free(struct profile *profile);
typedef struct profile Profile;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

/* Each gives the first few of its texts, sorted, then how many more there are, then NULL. The first
 * is about JIT code; the second about files for want of which samples have no name. */
const char *const *profile_notes(const struct profile *profile);
const char *const *profile_unavailable(const struct profile *profile);

/* One program's samples, in the order of time. */
struct profile_walk;

/* What it takes files to find is written to `names` at the end, unless that is NULL. */
struct profile_walk *profile_walk_begin(struct profile *profile, const struct program *program,
                                        FILE *names);
bool profile_walk_is_done(const struct profile_walk *walk);
/* Takes the next sample and returns its interned place; or NULL, if there is none by `until_us`.
 * Its stack is NULL in a program that has none. */
const struct code_place *profile_walk_next(struct profile_walk *walk, uint64_t until_us,
                                           struct sample *sample, const struct frame **stack);
void profile_walk_end(struct profile_walk *walk);

/* Reads records for names_store(); with a `run` other than 0, that run's only. On failure it says
 * so, and returns NULL. */
struct dataset *names_read(const char *const *paths, uint64_t run);
/* Writes the "names" lines that the records lack. Returns profile_unavailable(). */
const char *const *names_store(const struct dataset *dataset, FILE *output);
