/* From a row's repeats to its change and the change's interval. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The usual deviation of a simulated count. It has none, but 0 would mean that none is known. */
#define EXACT_DEVIATION 1e-9
/* A smaller margin comes from that alone. */
#define EXACT_WIDTH 1e-3

/* One side's readings of one measure in one row. */
struct readings {
    const double *values; /* in the order of the repeats; NAN where one has none */
    size_t count;
    double usual_deviation, drift; /* as in struct series */
    /* For a noisy measure: the deviation of the side's typical row, as a share of its mean. */
    double typical_spread;
    double least_spike; /* no value that is nearer to the median is left out */
};

/* All in the measure's unit. */
struct estimate {
    double base, new; /* the change is their difference */
    double low, high; /* of that difference; NAN if nothing tells how the values vary */
    size_t left_out;  /* values that were taken for spikes */
    /* Where they are known: a change that is too small to matter, and one that is plain noise. */
    double least_rise, noise;
};

/* `error_rate` is the chance that the interval misses. Each side has at least one value. */
typedef struct estimate estimator(const struct readings *base, const struct readings *new,
                                  double error_rate);
