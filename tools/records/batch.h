/* A "samples", "frames" or "names" line, decoded as it is read. These are most of a sampled record.
 */
#pragma once

#include "core/base/text.h"
#include "core/record/sample_record.h"
#include "records/code_place.h"
#include "support/packed.h"

/* In a batch, a member takes only the bytes in which it varies: none, if it does not. */
struct sample {
    uint64_t time_us, weight;
    uint64_t address; /* in user space, even while the kernel works for it */
    int tid, cpu;
    uint32_t stack; /* the number of its caller's frame, or 0 */
    bool in_kernel;
    bool is_caller; /* not a sample itself, but an address on one's stack */
};

/* An address was in one place from its first sample there to its last. */
struct stay {
    uint64_t address, first_us, last_us;
    const struct code_place *place; /* interned */
};

/* What the kernel and the files did not keep. */
/* The last time of a stay that holds for all of a program's life. Its first time is 0. */
#define LASTING_US INT64_MAX

static inline bool stay_is_lasting(const struct stay *stay)
{
    return stay->first_us == 0 && stay->last_us == LASTING_US;
}

struct sample_losses {
    uint64_t lost, throttled, unreadable;
};

enum { BATCH_COLUMNS = 5 };

struct batch {
    uint64_t id;
    uint32_t program, count;
    uint64_t hash;             /* of the line, which orders batches however they were stored */
    const uint64_t *floors;    /* one for each column; interned */
    const struct packed *rows; /* each number less its column's floor */
};

/* One CPU's samples, in the order of time. There may be only a few, so it must be small. */
struct packed_samples {
    struct batch batch;
    uint64_t time_us; /* that the first sample comes after */
    int cpu;
    const struct sample_losses *losses; /* interned */
    const uint64_t *regions;            /* the high bits of its addresses; interned */
};

struct packed_names {
    struct batch batch;
    const char *const *notes; /* ends with NULL */
};

/* The arrays of a "samples" or "frames" line. */
enum sample_array {
    ARRAY_AFTER_US,
    ARRAY_ADDRESSES,
    ARRAY_TIDS,
    ARRAY_PERIODS,
    ARRAY_IN_KERNEL,
    ARRAY_STACKS,
    ARRAY_CALLERS,
    SAMPLE_ARRAY_COUNT
};

/* Gives the batch its samples, from arrays of uint64_t. False if their lengths differ. */
bool packed_samples_fill(struct packed_samples *batch, GArray *const arrays[SAMPLE_ARRAY_COUNT],
                         struct pool *pool);
/* `previous_us` is the time of the sample before, or the batch's own. */
struct sample packed_samples_read(const struct packed_samples *batch, uint32_t index,
                                  uint64_t previous_us);

/* The batch stays empty if the lengths differ. */
void packed_frames_fill(struct batch *batch, uint64_t first,
                        GArray *const arrays[SAMPLE_ARRAY_COUNT], struct pool *pool);
struct taken_frame packed_frames_read(const struct batch *batch, uint32_t index);

void packed_names_fill(struct packed_names *batch, struct span line, struct pool *pool);
struct stay packed_names_read(const struct packed_names *batch, uint32_t index);
