/* Before April 2025, Linux lost enabled time whenever a thread or a child ended: that of each event
 * which was waiting for a register just then, or was bound to another CPU. A multiplexed count was
 * then scaled too little, or passed for exact. A software event never waits, so one is opened
 * beside the others as a clock. */
#pragma once

#include "core/counters/counter_set.h"

/* Whether a set can lose enough to be worth a clock's descriptor. */
bool enabled_time_needs_clock(const struct event_plan *plan, const struct counter_target *target);

/* Gives the counters of a set that was just read the time that they lost. Where the kernel loses
 * none, they all have more than the clock, and nothing changes. */
void enabled_time_restore(const struct counter_set *set);
