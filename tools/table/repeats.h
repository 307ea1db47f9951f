/* The repeats of `run -r`: a row is their mean. */
#pragma once

#include "table/rows.h"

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
/* For a new row. NULL if the table has no repeats. */
struct repeats *repeats_new(struct table *table);
/* Moves each row's sums into one of its repeats, and leaves them empty for the next. */
void repeats_close(struct table *table, size_t repeat);
/* Sets each row's sums from its repeats. */
void repeats_average(struct table *table);

/* A row in the table's pool, with no key and no work, for the caller to set its repeats. */
struct row *row_apart_new(struct table *table);
/* Sets its sums from its repeats, if it has any. */
void row_average(const struct table *table, struct row *row);

/* The room that `cells` needs below: never 0. */
size_t row_cell_room(const struct row *row);
/* A row without repeats gives its own sums. */
struct sums row_repeat(const struct row *row, size_t repeat, struct cell *cells);
/* Leaves the mean as it was, if there is one. */
void row_set_repeat(struct table *table, struct row *row, size_t repeat, const struct sums *sums);
