/* A program's counts, cut into the smallest parts that a report can tell apart. */
#pragma once

#include "records/model.h"

/* Scaled, and no longer cumulative. */
struct amount {
    enum count_status status;
    uint64_t value;
    uint64_t enabled_ns, running_ns;
};

static inline bool status_has_value(enum count_status status)
{
    return status == STATUS_COUNTED || status == STATUS_SCALED;
}

/* A multiplexed event that had no turn in this slice. It has no value to show, yet no sum lacks
 * anything: the program's other slices were scaled to cover it. */
static inline bool amount_is_made_up_for(const struct amount *amount)
{
    return amount->status == STATUS_SCALED && amount->running_ns == 0 && amount->value == 0;
}

/* The last takes apart only the threads that run tests. */
enum split { SPLIT_NONE, SPLIT_CPU, SPLIT_THREAD, SPLIT_TEST_THREADS };

/* The work between two readings, or one CPU's or one thread's part of it. */
struct slice {
    const struct program *program;
    const struct reading *reading; /* that ends it; NULL for what an incomplete program did last */
    uint64_t begin_us, end_us;     /* monotonic */
    uint64_t waited_us;            /* for the other side of `versus`, just before it began */
    const struct variable *variables;
    int cpu, tid; /* -1 where it is not known */
    const char *thread;
    const char *thread_test;      /* the test that its thread ran, or NULL */
    const struct amount *amounts; /* one for each of the program's events */
    const struct usage *usage;    /* NULL for a part, unless that is a test's */
    bool is_unplaced;             /* its work is known only as a part of a longer slice's */
    bool has_pieces; /* shorter slices follow, which have its time but not its counts */
    const struct code_place *place; /* where samples fell; NULL for counts */
    const struct frame *stack;      /* theirs; NULL in a program without stacks */
};

typedef void slice_visitor(const struct slice *slice, void *context);

/* In the order of time. Whatever the split, the slices add up to the same totals. A program that
 * was not recorded with that split gives whole slices. */
void slices_each(const struct program *program, enum split split, slice_visitor *visit,
                 void *context);

/* Whether a seccomp filter kept its last reading from having any. Its slices then have none either,
 * since a part would pass for the whole. */
bool program_usage_is_refused(const struct program *program);
