/* The work outside the tests: when it can be judged, and how much of the wall time is its own. */
#pragma once

#include "table/table.h"

/* Every new test makes more work for the harness. For two tables by test. */
bool harness_ran_same_tests(const struct table *base, const struct table *new);

/* A new array, for the times during which tests and the harness ran. */
GArray *test_times_new(void);
/* For each slice that enters a row, as the table is built. */
void test_times_add(GArray *times, const struct table *table, const struct row *row,
                    const struct slice *slice);

/* A runner is alive while its tests run. This leaves it the time during which none did, or waited
 * for its twin. */
void harness_keep_own_wall_time(struct table *table, GArray *test_times);
