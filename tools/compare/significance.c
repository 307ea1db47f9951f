#include "compare/significance.h"

#include "support/statistics.h"

#include <math.h>

/* The usual deviation weighs as much as five repeats that showed it. */
static const double USUAL_FREEDOM = 4;
/* Counts are whole numbers, so equal repeats do not show that there is no noise. */
static const double LEAST_VARIANCE = 0.25;

struct series series_of(const double *values, size_t count)
{
    double known[count + 1];
    size_t length = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i]))
            known[length++] = values[i];
    return (struct series){length, statistics_mean(known, length),
                           .variance = statistics_variance(known, length)};
}

struct noise {
    double variance; /* of one repeat */
    double freedom;  /* 0 if it is unknown */
};

/* The usual deviation never makes a series look steadier than it was, and adds to what we know
 * only as far as the repeats agree with it. */
static struct noise noise_of(const struct series *series)
{
    double freedom = (double)series->count - 1;
    double seen = freedom > 0 ? fmax(series->variance, LEAST_VARIANCE) : 0;
    double usual = series->usual_deviation * series->usual_deviation;
    if (usual == 0)
        return (struct noise){seen, freedom};
    if (seen > usual)
        return (struct noise){seen, freedom + USUAL_FREEDOM * usual / seen};
    return (struct noise){(USUAL_FREEDOM * usual + freedom * seen) / (USUAL_FREEDOM + freedom),
                          freedom + USUAL_FREEDOM};
}

static double variance_of_mean(const struct series *series, struct noise noise, double drift)
{
    return noise.variance / (double)series->count + pow(drift * series->mean, 2);
}

/* A single run is taken to vary as the other side's repeats do. */
static double margin_from_one_side(const struct series *repeated, const struct series *single,
                                   double error_rate)
{
    struct noise noise = noise_of(repeated);
    double variance = variance_of_mean(repeated, noise, repeated->drift) +
                      variance_of_mean(single, noise, repeated->drift);
    return student_t_quantile(error_rate / 2, noise.freedom) * sqrt(variance);
}

double difference_margin(const struct series *base, const struct series *new, double error_rate)
{
    struct noise base_noise = noise_of(base), new_noise = noise_of(new);
    if (base_noise.freedom <= 0 && new_noise.freedom <= 0)
        return NAN;
    if (base->count == 1 && (new->count > 1 || base_noise.freedom <= 0))
        return margin_from_one_side(new, base, error_rate);
    if (new->count == 1 && (base->count > 1 || new_noise.freedom <= 0))
        return margin_from_one_side(base, new, error_rate);
    double of_base = variance_of_mean(base, base_noise, base->drift);
    double of_new = variance_of_mean(new, new_noise, new->drift);
    double freedom = pow(of_base + of_new, 2) /
                     (of_base * of_base / base_noise.freedom + of_new * of_new / new_noise.freedom);
    return student_t_quantile(error_rate / 2, freedom) * sqrt(of_base + of_new);
}

static struct series series_from(const struct readings *readings)
{
    struct series series = series_of(readings->values, readings->count);
    series.usual_deviation = readings->usual_deviation;
    series.drift = readings->drift;
    return series;
}

struct estimate estimate_separate(const struct readings *base, const struct readings *new,
                                  double error_rate)
{
    struct series before = series_from(base), after = series_from(new);
    double difference = after.mean - before.mean;
    double margin = difference_margin(&before, &after, error_rate);
    return (struct estimate){before.mean, after.mean, difference - margin, difference + margin};
}
