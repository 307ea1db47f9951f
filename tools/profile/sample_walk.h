/* One program's samples from all CPUs, in the order of time. Only a few are unpacked at once. */
#pragma once

#include "records/dataset.h"

struct sample_walk {
    GArray *cursors;    /* one for each batch that has begun: a heap, by its next sample's time */
    GPtrArray *waiting; /* the other batches, the latest first */
};

/* Adds the program's losses to `losses`. */
struct sample_walk sample_walk_begin(const struct dataset *dataset, const struct program *program,
                                     struct sample_losses *losses);
void sample_walk_end(struct sample_walk *walk);

/* The next sample, or NULL after the last. It lasts until sample_walk_advance(). */
const struct sample *sample_walk_peek(const struct sample_walk *walk);
void sample_walk_advance(struct sample_walk *walk);
/* The time of the last sample, while there is a next one. */
uint64_t sample_walk_last_us(const struct sample_walk *walk);
