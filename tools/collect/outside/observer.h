/* Counting from outside, as perf stat does, and the records that it amounts to. */
#pragma once

#include "collect/outside/targets.h"

#include <stdio.h>

struct observer_plan {
    struct target_choice targets;
    uint64_t interval_ms;
    FILE *records; /* NULL for a file in the folder */
    /* If it is set, each interval is written as whole records of its own, and this is then called
     * with the microseconds since the start. */
    void (*after_interval)(uint64_t moment_us, void *context);
    void *context;
};

/* Both last as long as the process. */
struct watcher *observer_new(const struct observer_plan *plan);
/* For a command that the shim cannot be loaded into, with the same settings. */
struct watcher *observer_of_process(const struct setup *setup);

/* The lines of all online CPUs; those that were not chosen are marked as left out. */
void observer_write_topology(const struct setup *setup, const struct target_choice *choice,
                             FILE *records);
