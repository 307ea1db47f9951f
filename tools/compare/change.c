#include "compare/change.h"

#include <math.h>

const char *const verdict_names[VERDICT_COUNT] = {"worse", "missing", "incomplete", "uncertain",
                                                  "same",  "better",  "new",        "not judged"};

/* A rise of this much beyond the threshold must not hide in the noise of a change that is decided.
 */
static const double PLAIN_RISE = 0.05;

static double fraction_of(double difference, double base)
{
    return difference == 0 && base == 0 ? 0 : difference / base;
}

struct change change_for(const struct gate *gate, const struct key_value *key, double base,
                         double new)
{
    return (struct change){key,
                           gate->base->name,
                           gate->base->unit,
                           .base = base,
                           .new = new,
                           .fraction = fraction_of(new - base, base),
                           .low = NAN,
                           .high = NAN,
                           .threshold = gate->threshold,
                           .is_simulated = event_is_simulated(gate->base->name)};
}

void change_judge(struct change *change, const struct gate *gate, struct estimate estimate)
{
    double least_rise = fmax(gate->least_rise, estimate.least_rise);
    double allowed = fmax(change->threshold * estimate.base, least_rise);
    double notable = fmax(allowed, fmax(tiny_change(gate->base), estimate.noise));
    change->base = estimate.base;
    change->new = estimate.new;
    change->spikes = estimate.left_out;
    change->fraction = fraction_of(estimate.new - estimate.base, estimate.base);
    change->low = fmax(fraction_of(estimate.low, estimate.base), -1);
    change->high = fraction_of(estimate.high, estimate.base);
    /* The fall that a rise of the threshold would undo: -100% could never be reached. */
    double fall = fmax(change->threshold * estimate.base / (1 + change->threshold), least_rise);
    change->verdict = estimate.low > allowed                   ? VERDICT_WORSE
                      : estimate.new - estimate.base > notable ? VERDICT_UNCERTAIN
                      : estimate.high < -fall                  ? VERDICT_BETTER
                                                               : VERDICT_SAME;
    /* The far end of the interval is too unlikely to be waited for. */
    double likely_most = (estimate.new - estimate.base + estimate.high) / 2;
    change->is_undecided =
        change->verdict == VERDICT_UNCERTAIN ||
        (change->verdict == VERDICT_SAME && likely_most > notable + PLAIN_RISE * estimate.base);
}
