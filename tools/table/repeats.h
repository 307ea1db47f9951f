/* The repeats of `run -r`: a row is their mean. */
#pragma once

#include "table/table.h"

enum { MOST_REPEATS = 10000 };

/* Repeats are numbered from 1. A run that was not repeated has 0. */
static inline size_t repeats_index(const struct program *program)
{
    return program->traits->repeat ? program->traits->repeat - 1 : 0;
}

static inline bool repeats_leave_out(const struct table *table, uint32_t repeat)
{
    return table->drops_cut_repeat && repeat > table->repeat_count;
}

/* Sets the table's `repeat_count`, `repeats_differ` and `drops_cut_repeat`. */
void repeats_count(struct table *table);
/* Sets each row's sums from its repeats. */
void repeats_average(struct table *table);
