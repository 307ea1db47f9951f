/* "samples" lines. They are most of a record, and are read without building a tree. */
#pragma once

#include "symbols/sample_lines.h"

struct sample {
    uint64_t time_us, weight;
    uint64_t address; /* in user space, even while the kernel works for it */
    const struct code_place *place;
    int tid;
    int16_t cpu;
    bool in_kernel;
};

/* What the kernel and the files did not keep. */
struct sample_losses {
    uint64_t lost, throttled, unreadable;
};

/* A new array of struct sample, in the order of time and without places. Adds to `losses`. */
GArray *samples_of(const struct dataset *dataset, const struct program *program,
                   struct sample_losses *losses);
