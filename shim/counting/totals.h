/* The process's counters can follow its first thread alone, while the others are counted in sets of
 * their own. Those are then no second set, and need not take turns at the registers.
 * All of these need the claim. */
#pragma once

#include "core/counters/counters.h"

/* In the first thread, between descriptors_begin() and descriptors_end(). Whether the threads that
 * it starts from now on are left out. Once they have been taken in again, they stay in. */
bool totals_leave_out_threads(bool wanted);

/* A set that was left out, has had its last read, and is about to be closed. NULL for one that
 * could not be opened. */
void totals_keep(const struct counter_set *set);
/* After a read of the process's counters: those, with what was kept. Add each open set to it. */
const struct counter_set *totals_begin(void);
void totals_add(const struct counter_set *set);

/* In the child of a fork. */
void totals_forget(void);
