/* Which programs were working at each moment, and not just waiting for a child.
 *
 * Records do not say when a program waits. One without a live child is taken to be working, even if
 * it sleeps: its parent waits for it all the same. Where a parent's CPU time does not fit into the
 * moments without a child, it worked beside its children for as long as the rest. */
#pragma once

#include "records/dataset.h"

enum { WORKING_FULLY = 1 << 16 };

/* A part of a program's life. */
struct work_period {
    uint64_t begin_us, end_us; /* dates */
    uint32_t working;          /* for how much of it, up to WORKING_FULLY */
    bool has_children;
    double cpus; /* how many it kept busy; NAN if that is not known */
};

typedef void work_period_visitor(const struct work_period *period, void *context);

/* With `by_repeat`, a moment is shared only among the programs of one repeat. */
struct workload *workload_new(const struct dataset *dataset, bool by_repeat);
void workload_free(struct workload *workload);
typedef struct workload Workload;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workload, workload_free)

/* In the order of time. */
void workload_each_period(const struct workload *workload, const struct program *program,
                          work_period_visitor *visit, void *context);

/* The program's share of the wall time between two of its monotonic times. Over all programs and
 * their whole lives, these add up to the time during which any was alive. */
double workload_share_ns(const struct workload *workload, const struct program *program,
                         uint64_t begin_us, uint64_t end_us);

/* The most that were working at once. */
unsigned workload_most_working(const struct workload *workload);
