/* Whether two sets of repeated measurements differ, and by how much. */
#pragma once

#include "compare/statistics/estimate.h"

/* One side's repeats of one measure. */
struct series {
    size_t count;
    double mean;
    double variance; /* of one repeat; NAN with fewer than two */
    /* For a near-deterministic count: the deviation that it usually has. Otherwise 0. */
    double usual_deviation;
    /* For a measure that follows the machine's state: by what fraction a whole run may be off.
     * More repeats do not average this out. */
    double drift;
    size_t spikes; /* left out */
};

/* A value that is NAN is left out. */
struct series series_of(const double *values, size_t count);
/* Also leaves out values that are far from all the others: one in five at most, or one of three. */
struct series series_without_spikes(const struct readings *readings);

/* Half the width of the confidence interval for the mean of two or more repeats. */
double mean_margin(const struct series *series, double error_rate);

/* Half the width of the confidence interval for the difference of the means, by Welch's method.
 * `error_rate` is the chance that the interval misses. NAN if nothing tells how the values vary. */
double difference_margin(const struct series *base, const struct series *new, double error_rate);

/* For METHOD_SEPARATE. */
estimator estimate_separate;
