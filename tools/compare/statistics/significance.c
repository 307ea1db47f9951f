#include "compare/statistics/significance.h"

#include "support/statistics.h"

#include <glib.h>
#include <math.h>

/* The usual deviation weighs as much as five repeats that showed it. */
static const double USUAL_FREEDOM = 4;
/* Counts are whole numbers, so equal repeats do not show that there is no noise. */
static const double LEAST_VARIANCE = 0.25;
/* A spike is this many times as far from the median as half of the values are: five deviations of
 * a normal distribution. In a noisy measure it is also a good part of the median away. */
static const double SPIKE_DISTANCES = 7.4, LEAST_NOISY_SPIKE = 0.25;
/* Drift moves all the rows at once, so its chance is not divided among them. */
static const double DRIFT_TAIL = 0.0125;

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

struct series series_without_spikes(const struct readings *readings)
{
    double sorted[readings->count + 1], distances[readings->count + 1];
    size_t count = 0;
    for (size_t i = 0; i < readings->count; i++)
        if (!isnan(readings->values[i]))
            sorted[count++] = readings->values[i];
    double median = statistics_median(sorted, count);
    for (size_t i = 0; i < count; i++)
        distances[i] = fabs(sorted[i] - median);
    double reach =
        fmax(SPIKE_DISTANCES * statistics_median(distances, count),
             readings->usual_deviation > 0 ? readings->least_spike : LEAST_NOISY_SPIKE * median);
    /* In a row that mostly does no work, the rare value is all that there is to judge. */
    size_t most = count < 3 || median == 0 ? 0 : MAX(count / 5, 1), first = 0, end = count;
    while (first + count - end < most) {
        double below = median - sorted[first], above = sorted[end - 1] - median;
        if (fmax(below, above) <= reach)
            break;
        first += below > above;
        end -= below <= above;
    }
    struct series series = series_of(sorted + first, end - first);
    series.spikes = count - series.count;
    series.drift = readings->drift;
    series.usual_deviation =
        fmax(readings->usual_deviation, readings->typical_spread * series.mean);
    return series;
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
    double least = series->usual_deviation == EXACT_DEVIATION ? 0 : LEAST_VARIANCE;
    double seen = freedom > 0 ? fmax(series->variance, least) : 0;
    double usual = series->usual_deviation * series->usual_deviation;
    if (usual == 0)
        return (struct noise){seen, freedom};
    if (seen > usual)
        return (struct noise){seen, freedom + USUAL_FREEDOM * usual / seen};
    return (struct noise){(USUAL_FREEDOM * usual + freedom * seen) / (USUAL_FREEDOM + freedom),
                          freedom + USUAL_FREEDOM};
}

double mean_margin(const struct series *series, double error_rate)
{
    struct noise noise = noise_of(series);
    return student_t_quantile(error_rate / 2, noise.freedom) *
           sqrt(noise.variance / (double)series->count);
}

/* A single run is taken to vary as the other side's repeats do. */
static double margin_from_one_side(const struct series *repeated, double error_rate)
{
    struct noise noise = noise_of(repeated);
    return student_t_quantile(error_rate / 2, noise.freedom) *
           sqrt(noise.variance / (double)repeated->count + noise.variance);
}

static double noise_margin(const struct series *base, const struct series *new, double error_rate)
{
    struct noise base_noise = noise_of(base), new_noise = noise_of(new);
    if (base_noise.freedom <= 0 && new_noise.freedom <= 0)
        return NAN;
    if (base->count == 1 && (new->count > 1 || base_noise.freedom <= 0))
        return margin_from_one_side(new, error_rate);
    if (new->count == 1 && (base->count > 1 || new_noise.freedom <= 0))
        return margin_from_one_side(base, error_rate);
    double of_base = base_noise.variance / (double)base->count;
    double of_new = new_noise.variance / (double)new->count;
    double freedom = pow(of_base + of_new, 2) /
                     (of_base * of_base / base_noise.freedom + of_new * of_new / new_noise.freedom);
    return student_t_quantile(error_rate / 2, freedom) * sqrt(of_base + of_new);
}

static double drift_margin(const struct series *base, const struct series *new)
{
    double drift = hypot((base->count > 1 ? base : new)->drift * base->mean,
                         (new->count > 1 ? new : base)->drift * new->mean);
    double freedom = fmax((double)(base->count + new->count) - 2, 1);
    return drift > 0 ? student_t_quantile(DRIFT_TAIL, freedom) * drift : 0;
}

double difference_margin(const struct series *base, const struct series *new, double error_rate)
{
    bool is_exact =
        base->usual_deviation == EXACT_DEVIATION && new->usual_deviation == EXACT_DEVIATION;
    double margin = hypot(noise_margin(base, new, error_rate), drift_margin(base, new));
    return is_exact && margin < EXACT_WIDTH ? 0 : margin;
}

/* The margin of the logarithm of the ratio of the means, which are positive. */
static double ratio_margin(const struct series *base, struct series new, double error_rate)
{
    double scale = base->mean / new.mean;
    new.mean *= scale;
    new.variance *= pow(scale, 2);
    new.usual_deviation *= scale;
    return difference_margin(base, &new, error_rate) / base->mean;
}

/* A time's noise grows with it, so a threefold rise would bury itself in the interval of the
 * difference. That of the ratio is as wide where nothing changed, and narrower then. */
struct estimate estimate_separate(const struct readings *base, const struct readings *new,
                                  double error_rate)
{
    struct series before = series_without_spikes(base), after = series_without_spikes(new);
    double difference = after.mean - before.mean;
    double margin = difference_margin(&before, &after, error_rate);
    struct estimate estimate = {before.mean, after.mean, difference - margin, difference + margin,
                                .left_out = before.spikes + after.spikes};
    if (base->usual_deviation == 0 && before.mean > 0 && after.mean > 0) {
        double factor = exp(ratio_margin(&before, after, error_rate));
        estimate.low = fmax(estimate.low, after.mean / factor - before.mean);
    }
    return estimate;
}
