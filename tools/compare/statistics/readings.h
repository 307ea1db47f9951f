/* One side's readings of one measure, row by row, with what all its rows tell of the noise. */
#pragma once

#include "compare/sides/phase_work.h"
#include "compare/statistics/method.h"

struct side {
    const struct table *table;
    const struct phase_work *phases; /* may be NULL */
    const struct measure *measure;
    double drift, typical_spread; /* as in struct readings */
};

struct side side_of(const struct table *table, const struct phase_work *phases,
                    const struct measure *measure);

/* `values` has room for the table's repeats. `row` may be NULL. */
struct readings side_readings(const struct side *side, const struct row *row, double *values);

/* How much of the row's value was counted on a heap that tests share. `row` may be NULL. */
double side_on_shared_heap(const struct side *side, const struct row *row);
