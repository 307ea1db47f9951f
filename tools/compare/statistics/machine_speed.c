#include "compare/statistics/machine_speed.h"

#include "compare/statistics/significance.h"
#include "support/statistics.h"
#include "table/keys/test_key.h"

#include <math.h>

/* A harness that does less than this shows the cost of starting a process, and little else. */
static const double LEAST_HARNESS_NS = 2e6;
/* Five repeats often vary this many times as much as the typical row's by chance. */
static const double USUAL_SPREADS = 2;
enum { LEAST_REPEATS_FOR_BOUND = 5 };

double machine_slowdown(const GArray *changes, const struct table *base, const struct gate *gate)
{
    if (gate->most_slowdown == 0)
        return NAN;
    g_autoptr(GArray) ratios = g_array_new(FALSE, FALSE, sizeof(double));
    double harness_base = 0, harness_new = 0;
    for (guint i = 0; i < changes->len; i++) {
        const struct change *change = &g_array_index(changes, struct change, i);
        if (change->event != gate->base->name || !(change->base > 0 && change->new > 0))
            continue;
        if (key_is_harness(base, change->key)) {
            harness_base += change->base;
            harness_new += change->new;
        } else {
            g_array_append_vals(ratios, &(double){change->new / change->base}, 1);
        }
    }
    if (ratios->len == 0 || harness_base < LEAST_HARNESS_NS)
        return NAN;
    double factors[] = {1, harness_new / harness_base,
                        statistics_median((double *)ratios->data, ratios->len)};
    return CLAMP(statistics_median(factors, G_N_ELEMENTS(factors)), 1 / gate->most_slowdown,
                 gate->most_slowdown);
}

static double median_of(const struct measure *measure, const struct side *side,
                        const struct row *row)
{
    double values[side->table->repeat_count];
    size_t count = measure_repeats(measure, side->table, row, values);
    return count ? statistics_median(values, count) : NAN;
}

static double cpu_slowdown(const GArray *gates)
{
    for (guint i = 0; i < gates->len; i++) {
        const struct gate *gate = &g_array_index(gates, struct gate, i);
        if (gate->base->kind == OF_CPU_TIME && !isnan(gate->slowdown))
            return gate->slowdown;
    }
    return 1;
}

double machine_gained_work(const GArray *gates, const struct side *base, const struct row *before,
                           const struct side *new, const struct row *after)
{
    if (base->measure->kind != OF_WALL)
        return 0;
    const struct measure cpu_time = {.kind = OF_CPU_TIME};
    double cpu_before = median_of(&cpu_time, base, before);
    double gained = median_of(&cpu_time, new, after) / cpu_slowdown(gates) - cpu_before;
    /* Threads share the work out. */
    return fmax(gained, 0) * fmin(median_of(base->measure, base, before) / cpu_before, 1);
}

/* A test that swings far more than the others depends on something that they do not, such as a
 * cache that other machines share. That outlasts a repeat too, and the harness does not show it. */
static double own_drift(const struct readings *readings)
{
    struct series series = series_without_spikes(readings);
    double usual = USUAL_SPREADS * readings->typical_spread;
    return usual > 0 ? fmax(sqrt(series.variance) / series.mean - usual, 0) : 0;
}

/* Noise adds to a CPU time, so however the repeats swing, the fastest bounds the true one. NAN if
 * they are too few for that. */
static double fastest_of(const struct readings *readings)
{
    double fastest = NAN;
    for (size_t i = 0; i < readings->count; i++)
        fastest = fmin(fastest, readings->values[i]);
    return series_of(readings->values, readings->count).count >= LEAST_REPEATS_FOR_BOUND ? fastest
                                                                                         : NAN;
}

struct estimate estimate_without_slowdown(const struct gate *gate, struct readings base,
                                          struct readings new, double gained_work,
                                          double error_rate)
{
    base.drift = own_drift(&base);
    new.drift = own_drift(&new);
    bool may_sleep = gate->base->kind == OF_WALL;
    double expected = gate->slowdown * series_without_spikes(&base).mean +
                      fmax(gate->slowdown - 1, 0) * gained_work;
    /* A busy machine stretches the time that a test computes, and not a sleep that it gained. */
    if (may_sleep)
        new.typical_spread *= fmin(expected / series_without_spikes(&new).mean, 1);
    struct estimate estimate = estimate_separate(&base, &new, error_rate);
    double measured = estimate.new - estimate.base, by_machine = expected - estimate.base;
    double scale = 1 / (may_sleep ? fmin(gate->slowdown, 1) : gate->slowdown);
    estimate.low = fmin((estimate.low - by_machine) * scale, measured);
    if (!may_sleep)
        estimate.low = fmax(estimate.low, fastest_of(&new) / gate->most_slowdown - estimate.base);
    estimate.high = fmax((estimate.high - by_machine) * scale, measured);
    return estimate;
}
