/* Summaries of a list of numbers, and Student's t distribution. */
#pragma once

#include <stddef.h>

void statistics_sort(double *values, size_t count);

/* Each is NAN if there are too few values. */
double statistics_mean(const double *values, size_t count);
/* The unbiased estimate, which divides by count - 1. */
double statistics_variance(const double *values, size_t count);
/* Sorts the values. */
double statistics_median(double *values, size_t count);

/* The value that Student's t exceeds with the chance `tail`, which is between 0 and 0.5. The
 * degrees of freedom are at least 1, and need not be whole. */
double student_t_quantile(double tail, double freedom);
