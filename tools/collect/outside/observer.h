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
    uint64_t most_intervals; /* of a run, after which nothing more is written; 0 for no limit */
};

/* Both last as long as the process. */
struct watcher *observer_new(const struct observer_plan *plan);
/* For a command that the shim cannot be loaded into, with the same settings. */
struct watcher *observer_of_process(const struct setup *setup);

/* While a run lasts, these steer an observer. After the first, no time passes and no interval
 * ends. The second makes both start from now. */
void observer_hold_clock(struct watcher *observer);
void observer_restart_clock(struct watcher *observer);
/* See targets_switch(). */
void observer_switch(struct watcher *observer, const char *event, bool on);
/* Writes the interval so far, if there are intervals. */
void observer_cut_interval(struct watcher *observer);
/* Whether it has written its `most_intervals`. */
bool observer_is_done(const struct watcher *observer);

/* The lines of all online CPUs; those that were not chosen are marked as left out. */
void observer_write_topology(const struct setup *setup, const struct target_choice *choice,
                             FILE *records);
