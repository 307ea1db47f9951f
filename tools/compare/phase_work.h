/* The part of each row that was done in a phase of a longer process, as pytest's tests are. */
#pragma once

#include "table/measures.h"

struct phase_work;

/* NULL where the table cannot be divided further. */
struct phase_work *phase_work_new(const struct table *table);
void phase_work_free(struct phase_work *work);
typedef struct phase_work PhaseWork;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PhaseWork, phase_work_free)

/* For a row and a measure of that table. 0 if there is none, or if `work` or `row` is NULL. */
double phase_work_value(const struct phase_work *work, const struct row *row,
                        const struct measure *measure);
