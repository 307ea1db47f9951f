/* The part of each row that was done in a phase of a longer process, as pytest's tests are. */
#pragma once

#include "table/measures.h"

struct phase_work;

struct phase_work *phase_work_new(void);
void phase_work_free(struct phase_work *work);

/* For each slice that enters a row, as the table is built. */
void phase_work_add(struct phase_work *work, const struct table *table, const struct row *row,
                    const struct slice *slice);

/* The mean over the repeats, for an event or the minor faults. 0 for any other measure, and if
 * `work` or `row` is NULL. */
double phase_work_value(const struct phase_work *work, const struct table *table,
                        const struct row *row, const struct measure *measure);
bool phase_work_exists(const struct phase_work *work);
