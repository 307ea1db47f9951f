#include "compare/statistics/machine_speed.h"

#include "compare/statistics/significance.h"
#include "support/statistics.h"
#include "table/keys/test_key.h"

#include <math.h>

/* A harness that does less than this shows the cost of starting a process, and little else. */
static const double LEAST_HARNESS_NS = 2e6;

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

struct estimate estimate_without_slowdown(const struct gate *gate, struct readings base,
                                          struct readings new, double error_rate)
{
    base.drift = new.drift = 0;
    bool may_sleep = gate->base->kind == OF_WALL;
    double expected = gate->slowdown * series_without_spikes(&base).mean;
    /* A busy machine stretches the time that a test computes, and not a sleep that it gained. */
    if (may_sleep)
        new.typical_spread *= fmin(expected / series_without_spikes(&new).mean, 1);
    struct estimate estimate = estimate_separate(&base, &new, error_rate);
    double measured = estimate.new - estimate.base, by_machine = expected - estimate.base;
    double scale = 1 / (may_sleep ? fmin(gate->slowdown, 1) : gate->slowdown);
    estimate.low = fmin((estimate.low - by_machine) * scale, measured);
    estimate.high = fmax((estimate.high - by_machine) * scale, measured);
    return estimate;
}
