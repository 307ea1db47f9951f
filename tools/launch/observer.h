/* Counters that the tool itself holds, as perf stat does, and the records that they amount to. */
#pragma once

#include "launch/child.h"
#include "launch/setup.h"

#include <stdio.h>

struct observer_plan {
    enum {
        OBSERVE_TREE,        /* the command and all its descendants */
        OBSERVE_TREE_BY_CPU, /* the same, on each CPU apart */
        OBSERVE_CPUS,        /* everything that runs on `cpus` */
        OBSERVE_THREADS,     /* each thread that the system has at the start */
    } scope;
    const int *cpus;
    size_t cpu_count;
    uint64_t interval_ms; /* for the records alone */
};

/* The child has not been released. Ends with status 2 if descriptors or privileges are lacking. */
struct observer *observer_open(const struct setup *setup, const struct observer_plan *plan,
                               pid_t child);
void observer_close(struct observer *observer);

/* Starts the counters that do not wait for the child's exec. */
void observer_start(struct observer *observer);
/* Returns the microseconds since the start. */
uint64_t observer_read(struct observer *observer);
/* Writes what was counted between the last two readings, as whole records of their own. `usage` may
 * be NULL. */
void observer_write(struct observer *observer, FILE *records, uint64_t repeat,
                    const struct rusage *usage);

/* The lines of all online CPUs; those that are not in the plan are marked as left out. */
void observer_write_topology(const struct setup *setup, const struct observer_plan *plan,
                             FILE *records);
