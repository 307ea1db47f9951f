/* What a row adds up. */
#pragma once

#include "support/pool.h"
#include "table/slices.h"

/* One event, summed over a row. */
struct cell {
    uint64_t value;
    uint64_t enabled_ns, running_ns;
    uint32_t missing;      /* programs whose part the value lacks */
    uint32_t last_missing; /* a number for the last of those */
    enum count_status status;
};

struct sums {
    uint32_t processes, incomplete;
    uint64_t wall_us;          /* during which at least one of the processes was alive */
    uint64_t weighted_wall_ns; /* see table/workload.h */
    uint64_t samples, weight;
    uint64_t total_samples, total_weight; /* with the row anywhere on the stack */
    struct usage usage;                   /* the peak is the highest of any one program */
    struct cell *cells;                   /* one for each of the table's events */
    uint32_t last_process, last_stack;    /* the builder's own */
    bool lacks_unplaced; /* work that may be the row's is elsewhere, so its usage is unknown */
};

/* Those of no work. `cells` has room for `event_count`, here and below. */
struct sums sums_empty(struct cell *cells, size_t event_count);
/* In about a fifth of the memory, without what is the builder's own. */
const struct packed *sums_pack(struct pool *pool, const struct sums *sums, size_t event_count);
/* NULL gives those of no work. */
struct sums sums_unpack(const struct packed *packed, struct cell *cells, size_t event_count);

/* A cell has a value if any part has one; otherwise, the status that says the most. */
void cell_add(struct cell *cell, const struct amount *amount);
/* A field stays unknown only if it is in both. */
void usage_add(struct usage *sum, const struct usage *part);
