/* perf_event counters: opening a plan, and reading it. */
#pragma once

#include "core/counters/counter_set.h"
#include "core/record/record.h"

#include <linux/perf_event.h>

/* How many counters the target takes, with a clock. */
size_t counters_needed(const struct event_plan *plan, const struct counter_target *target);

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

/* For an event that does more than count. `leader` is -1 for none. The second returns a descriptor
 * or a negative errno. */
struct perf_event_attr counters_attributes(const struct event_code *code,
                                           const struct counter_target *target, int leader);
int counters_open_event(struct perf_event_attr *attr, pid_t pid, int cpu, int leader);

/* Errors of our own making, beside the kernel's. */
enum { COUNTER_KERNEL_ONLY = -1000, COUNTER_NEVER_STARTED = -1001 };
