/* The statistics of rows by symbol or line, in which a row that is absent had no samples. */
#pragma once

#include "compare/statistics/readings.h"

struct sampled_rows;

/* The sides must outlast it. */
struct sampled_rows *sampled_rows_new(const struct side *base, const struct side *new,
                                      enum method method);
void sampled_rows_free(struct sampled_rows *rows);

/* Either row may be NULL. `error_rate` is for all the rows together. */
struct estimate sampled_rows_estimate(const struct sampled_rows *rows, const struct row *base,
                                      const struct row *new, double error_rate);

/* For a key that only one side has: whether the other could have had it. It could not if it lacks
 * the test, or may know the binary by another name, or the line by another number. */
bool sampled_rows_absence_tells(const struct sampled_rows *rows, const struct key_value *key,
                                bool is_in_new);

/* Whether the row's weight is in nanoseconds. */
bool sampled_rows_are_of_time(const struct sampled_rows *rows, const struct key_value *key);
