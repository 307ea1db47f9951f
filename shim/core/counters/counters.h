/* perf_event counters: opening a plan, and reading it. */
#pragma once

#include "core/base/owned_fd.h"
#include "core/events/event_plan.h"
#include "core/record/record.h"

#include <linux/perf_event.h>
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

/* How many counters the target takes, and how many a set has. Both include a clock. */
size_t counters_needed(const struct event_plan *plan, const struct counter_target *target);
size_t counters_size(const struct counter_set *set);

/* Opens them disabled, into `storage`. One that fails keeps its error, and the rest go on. */
void counters_open(struct counter_set *set, struct counter *storage, const struct event_plan *plan,
                   const struct counter_target *target);
/* A set in which every counter failed with `error`, as if it had been opened. */
void counters_decline(struct counter_set *set, struct counter *storage,
                      const struct event_plan *plan, int error);

/* Enabling runs forwards and reading backwards, so each counter's window holds the next one's.
 * The parts of an event then run for at least the shortest enabled time, unless they were
 * multiplexed. */
void counters_enable(const struct counter_set *set);
void counters_read(const struct counter_set *set);
void counters_close(struct counter_set *set);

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

/* For an event that does more than count. `leader` is -1 for none. The second returns a descriptor
 * or a negative errno. */
struct perf_event_attr counters_attributes(const struct event_code *code,
                                           const struct counter_target *target, int leader);
int counters_open_event(struct perf_event_attr *attr, pid_t pid, int cpu, int leader);

/* Errors of our own making, beside the kernel's. */
enum { COUNTER_KERNEL_ONLY = -1000, COUNTER_NEVER_STARTED = -1001 };
