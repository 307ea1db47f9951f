/* The counters of a plan, and what they add up to. */
#pragma once

#include "core/base/owned_fd.h"
#include "core/events/event_plan.h"

#include <sys/types.h>

enum counter_scope {
    SCOPE_PROCESS, /* the task and the threads that it starts */
    SCOPE_THREAD,
    SCOPE_TREE, /* the task and all its descendants */
};

struct counter_target {
    pid_t pid; /* 0 for the caller, -1 for everything on the CPUs */
    enum counter_scope scope;
    bool enable_on_exec;
    const int *cpus; /* to count each apart; NULL for wherever the task runs */
    size_t cpu_count;
    /* Moves a new descriptor out of the way. False if there is no room. May be NULL. */
    bool (*keep)(struct owned_fd *fd);
};

struct raw_count {
    uint64_t value;
    uint64_t enabled_ns;
    uint64_t running_ns;
};

struct counter {
    struct owned_fd fd;
    struct raw_count count; /* at the last counters_read() */
    int error;              /* from opening it: a negative errno, or 0 */
    bool user_only;         /* the kernel's share was not permitted */
    bool first_thread_only; /* before Linux 5.13 */
    bool lost;
};

/* One counter for each code of the plan on each CPU: `counters[cpu_index * plan->count + code]`. */
struct counter_set {
    const struct event_plan *plan;
    struct counter *counters;
    const int *cpus;
    size_t cpu_count;      /* 1 when `cpus` is NULL */
    struct counter *clock; /* follows the others, or is NULL; see enabled_time.h */
    bool is_system_wide;
};

/* How many counters it has, with its clock. */
size_t counters_size(const struct counter_set *set);

/* One code over all CPUs, as one counter. Its error is 0 if it opened anywhere. */
struct counter counters_total(const struct counter_set *set, size_t code);

/* One event over all CPUs and types of core. */
struct event_total {
    const struct event_code *code; /* its first */
    struct counter sum;
    bool one_core_type; /* it has no code for the others, or the kernel refused it there */
};

/* Takes the event whose first code is at `*index`, and moves that on to the next event's. */
struct event_total counters_next_event(const struct counter_set *set, size_t *index);
