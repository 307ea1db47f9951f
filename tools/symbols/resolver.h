/* From an address at a time to its place, by the binaries and what the JITs announced. */
#pragma once

#include "records/dataset.h"

struct resolver {
    const struct dataset *dataset;
    struct native_code *native;
    GHashTable *notes;       /* a set of new strings */
    GHashTable *unavailable; /* the same, about files for want of which samples have no name */
};

struct resolver *resolver_new(const struct dataset *dataset, bool finds_lines);
void resolver_free(struct resolver *resolver);

/* One program's code, played through in step with its samples. */
struct replay;

struct replay *replay_begin(struct resolver *resolver, const struct program *program,
                            uint64_t last_sample_us);
/* Samples must come in the order of time. Nothing is noted about one that `has_stored_name`. False
 * if a file was wanting, so that another machine may find more. */
bool replay_find(struct replay *replay, const struct sample *sample, bool has_stored_name,
                 struct code_place *place);
/* Until when all addresses stay in the places that they had at the last sample. */
uint64_t replay_unchanged_until(const struct replay *replay);
/* Adds what there is to say to the resolver's notes, and as new strings to `notes`. */
void replay_end(struct replay *replay, GPtrArray *notes);
