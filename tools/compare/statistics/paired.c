#include "compare/statistics/paired.h"

#include "compare/statistics/significance.h"
#include "support/statistics.h"

#include <glib.h>
#include <math.h>

/* Each look is a chance to err. The looks share most of their rounds, so that the twelve of them
 * err only about this many times as often as one. */
static const double LOOKS_FACTOR = 8;
/* Of one round's ratio, on a calm machine. A few rounds that happen to agree prove no less. */
static const double USUAL_DEVIATION = 0.01;
enum { ROUNDS_FOR_EACH_TRIMMED = 8, LEAST_ROUNDS_TO_TRIM = 3, LEAST_KEPT_FOR_VARIANCE = 3 };

/* Without the highest and the lowest values, and with Yuen's variance for such a mean. It sorts and
 * changes the values. */
static struct series trimmed_series(double *values, size_t count)
{
    statistics_sort(values, count);
    size_t cut = count < LEAST_ROUNDS_TO_TRIM ? 0 : MAX(count / ROUNDS_FOR_EACH_TRIMMED, 1);
    size_t kept = count - 2 * cut;
    double mean = statistics_mean(values + cut, kept);
    if (kept < LEAST_KEPT_FOR_VARIANCE)
        return (struct series){count, mean, .variance = statistics_variance(values, count)};
    for (size_t i = 0; i < cut; i++) {
        values[i] = values[cut];
        values[count - 1 - i] = values[count - 1 - cut];
    }
    double variance = statistics_variance(values, count) * (double)(count - 1) / (double)(kept - 1);
    return (struct series){kept, mean, .variance = variance};
}

struct estimate estimate_paired(const struct readings *base, const struct readings *new,
                                double error_rate)
{
    error_rate /= LOOKS_FACTOR;
    size_t rounds = MIN(base->count, new->count), count = 0;
    g_autofree double *levels = g_new(double, rounds);
    g_autofree double *rises = g_new(double, rounds);
    bool has_ratios = true;
    for (size_t i = 0; i < rounds; i++) {
        if (isnan(base->values[i]) || isnan(new->values[i]))
            continue;
        has_ratios &= base->values[i] > 0 && new->values[i] > 0;
        levels[count] = base->values[i];
        rises[count++] = log(new->values[i] / base->values[i]);
    }
    /* A steady count does not follow the machine, and so gains nothing from its pair. */
    if (base->usual_deviation > 0 || !has_ratios || count < 2)
        return estimate_separate(base, new, error_rate);

    double level = trimmed_series(levels, count).mean;
    struct series rise = trimmed_series(rises, count);
    /* In the measure's unit, whose whole numbers set the least noise. */
    rise.variance *= level * level;
    rise.usual_deviation = USUAL_DEVIATION * level;
    double margin = mean_margin(&rise, error_rate) / level;
    return (struct estimate){level, level * exp(rise.mean), level * expm1(rise.mean - margin),
                             .high = level * expm1(rise.mean + margin)};
}
