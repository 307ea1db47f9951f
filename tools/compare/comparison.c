#include "compare/comparison.h"

#include "compare/phase_work.h"
#include "compare/significance.h"
#include "support/messages.h"
#include "support/statistics.h"
#include "table/keys/test_key.h"

#include <math.h>

const char *const verdict_names[VERDICT_COUNT] = {"worse", "missing", "incomplete", "uncertain",
                                                  "same",  "better",  "new",        "not judged"};

static const double UNUSUAL_DEVIATIONS = 8;

/* One measure of one report. */
struct side {
    const struct table *table;
    const struct phase_work *phases;
    const struct measure *measure;
    double drift;
};

/* A change whose interval waits until we know how many there are. */
struct pending {
    guint change;
    const struct gate *gate;
    double base_drift, new_drift;
    const struct row *base, *new;
    double base_in_phases, new_in_phases;
    double unrest;
};

struct matcher {
    struct comparison *comparison;
    GArray *pending;
    bool has_harness; /* the rows are by test, and some test was named */
    const struct gate *gate;
    struct side base, new;
};

static bool are_positive(const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (values[i] <= 0)
            return false;
    return true;
}

/* The repeats move the typical row up and down by this much. A whole run may be as far off, since
 * whatever slows a machine down outlasts a repeat. */
static double drift_of(const struct table *table, const struct measure *measure)
{
    size_t repeats = table->repeat_count, rows = 0;
    if (repeats < 2)
        return 0;
    g_autofree double *shares = g_new(double, repeats * table->rows->len);
    for (guint i = 0; i < table->rows->len; i++) {
        double *values = shares + rows * repeats;
        if (measure_repeats(measure, table, table->rows->pdata[i], values) < repeats ||
            !are_positive(values, repeats))
            continue;
        double mean = statistics_mean(values, repeats);
        for (size_t j = 0; j < repeats; j++)
            values[j] /= mean;
        rows++;
    }
    double typical[repeats];
    g_autofree double *of_repeat = g_new(double, rows);
    for (size_t j = 0; j < repeats; j++) {
        for (size_t i = 0; i < rows; i++)
            of_repeat[i] = shares[i * repeats + j];
        typical[j] = rows ? statistics_median(of_repeat, rows) : 1;
    }
    return sqrt(statistics_variance(typical, repeats));
}

/* `values` has room for the table's repeats. */
static struct readings readings_in(const struct side *side, const struct row *row, double *values)
{
    size_t count = row ? side->table->repeat_count : 0, known = 0;
    for (size_t i = 0; i < count; i++) {
        values[i] = measure_in_repeat(side->measure, row, i);
        known += isnan(values[i]) ? 0 : 1;
    }
    double usual = row ? usual_deviation(side->measure, side->table, row) : 0;
    if (usual > 0 && known == 1)
        usual = hypot(usual, heap_deviation(side->measure,
                                            phase_work_value(side->phases, row, side->measure)));
    return (struct readings){values, count, usual, usual > 0 ? 0 : side->drift};
}

static struct series series_in(const struct side *side, const struct row *row)
{
    double values[side->table->repeat_count];
    struct readings readings = readings_in(side, row, values);
    struct series series = series_of(values, readings.count);
    series.usual_deviation = readings.usual_deviation;
    return series;
}

static struct estimate estimate_rows(const struct matcher *matcher, const struct row *base,
                                     const struct row *new, double error_rate)
{
    double base_values[matcher->base.table->repeat_count];
    double new_values[matcher->new.table->repeat_count];
    struct readings before = readings_in(&matcher->base, base, base_values);
    struct readings after = readings_in(&matcher->new, new, new_values);
    return method_estimator(matcher->comparison->method)(&before, &after, error_rate);
}

/* What a test in a shared process lost, or swings by in its repeats, if that is beyond the usual.
 */
static double heap_unrest(const struct pending *pending, const struct series *base,
                          const struct series *new)
{
    double swing = 2 * sqrt(fmax(base->variance, new->variance));
    double unrest =
        fmax(pending->base_in_phases - pending->new_in_phases,
             fmin(fmax(swing, 0), fmax(pending->base_in_phases, pending->new_in_phases)));
    double usual = fmin(base->usual_deviation, new->usual_deviation);
    return unrest > UNUSUAL_DEVIATIONS * usual ? unrest : 0;
}

/* What a row lacks: the most in any one repeat, and the repeats in which it did not run. */
struct holes {
    uint32_t processes, counts;
    size_t repeats;
};

static struct holes holes_in(const struct side *side, const struct row *row)
{
    struct holes holes = {0};
    for (size_t i = 0; i < side->table->repeat_count; i++) {
        const struct sums *sums = row->repeats ? &row->repeats[i] : &row->sums;
        holes.processes = MAX(holes.processes, sums->incomplete);
        if (side->measure->kind == OF_EVENT)
            holes.counts = MAX(holes.counts, sums->cells[side->measure->index].missing);
        holes.repeats += sums->processes == 0;
    }
    return holes;
}

static bool settle(struct change *change, enum verdict verdict, const char *why)
{
    change->verdict = verdict;
    change->why = why;
    return true;
}

/* False if both numbers are whole, so that it takes statistics to judge them. */
static bool settle_absence(const struct matcher *matcher, struct change *change,
                           const struct row *base, const struct row *new)
{
    if (!base)
        return settle(change, VERDICT_NEW, NULL);
    /* Every new test makes more work for the harness. */
    if (matcher->has_harness && key_is_harness(matcher->base.table, base->key))
        return settle(change, VERDICT_NOT_JUDGED, "not a test");
    if (isnan(change->base))
        return settle(change, VERDICT_NOT_JUDGED, "BASE has no count");
    struct holes before = holes_in(&matcher->base, base);
    if (!new && (before.repeats > 0 || matcher->base.table->of_samples))
        return settle(change, VERDICT_NOT_JUDGED, "not in every run");
    if (!new)
        return settle(change, VERDICT_MISSING, "not in NEW");
    struct holes after = holes_in(&matcher->new, new);
    if (after.processes > before.processes)
        return settle(change, VERDICT_INCOMPLETE, "a process left no counts");
    if (isnan(change->new))
        return settle(change, VERDICT_MISSING, "NEW has no count");
    if (after.counts > before.counts)
        return settle(change, VERDICT_INCOMPLETE, "a count was lost");
    bool always_ran = before.repeats == 0 && !matcher->base.table->of_samples;
    if (after.repeats > 0 && always_ran)
        return settle(change, VERDICT_INCOMPLETE, "not in every repeat");
    return false;
}

static double fraction_of(double difference, double base)
{
    return difference == 0 && base == 0 ? 0 : difference / base;
}

static struct change change_for(const struct gate *gate, const struct key_value *key, double base,
                                double new)
{
    return (struct change){
        key,          gate->base->name, gate->base->unit,
        .base = base, .new = new,       .fraction = fraction_of(new - base, base),
        .low = NAN,   .high = NAN,      .threshold = gate->threshold};
}

/* Whether it lacks more counts than its incomplete processes explain. `row` may be NULL. */
static bool lacks_counts_alone(const struct side *side, const struct row *row)
{
    return row && holes_in(side, row).counts > holes_in(side, row).processes;
}

/* Either row may be NULL. */
static void compare_rows(struct matcher *matcher, const struct key_value *key,
                         const struct row *base, const struct row *new)
{
    GArray *changes = matcher->comparison->changes;
    struct pending pending = {changes->len,
                              matcher->gate,
                              matcher->base.drift,
                              matcher->new.drift,
                              base,
                              new,
                              phase_work_value(matcher->base.phases, base, matcher->base.measure),
                              .new_in_phases =
                                  phase_work_value(matcher->new.phases, new, matcher->new.measure)};
    struct series before = series_in(&matcher->base, base), after = series_in(&matcher->new, new);
    pending.unrest = heap_unrest(&pending, &before, &after);
    struct change change = change_for(matcher->gate, key, before.mean, after.mean);
    bool settled = settle_absence(matcher, &change, base, new);
    /* Of an event that is not judged, we tell only what the judged ones do not show. */
    if (!matcher->gate->is_judged &&
        !(settled && verdict_fails(change.verdict) && lacks_counts_alone(&matcher->new, new)))
        return;
    if (!settled && isnan(estimate_rows(matcher, base, new, 0.5).low))
        settle(&change, VERDICT_NOT_JUDGED, "needs repeats");
    else if (!settled)
        g_array_append_val(matcher->pending, pending);
    g_array_append_val(changes, change);
}

static void compare_gate(struct matcher *matcher, const struct gate *gate)
{
    const struct table *base = matcher->comparison->base->table;
    const struct table *new = matcher->comparison->new->table;
    if (!gate->new) {
        struct change change =
            change_for(gate, NULL, measure_value(gate->base, &base->total.sums), NAN);
        settle(&change, VERDICT_MISSING, "NEW has no count");
        g_array_append_val(matcher->comparison->changes, change);
        return;
    }
    matcher->gate = gate;
    matcher->base =
        (struct side){base, matcher->base.phases, gate->base, drift_of(base, gate->base)};
    matcher->new = (struct side){new, matcher->new.phases, gate->new, drift_of(new, gate->new)};
    struct row **left = (struct row **)base->rows->pdata, **right = (struct row **)new->rows->pdata;
    for (guint i = 0, j = 0; i < base->rows->len || j < new->rows->len;) {
        int order = i == base->rows->len  ? 1
                    : j == new->rows->len ? -1
                                          : table_compare_keys(base, left[i]->key, right[j]->key);
        compare_rows(matcher, order <= 0 ? left[i]->key : right[j]->key,
                     order <= 0 ? left[i] : NULL, order >= 0 ? right[j] : NULL);
        i += order <= 0;
        j += order >= 0;
    }
}

static void judge(struct change *change, struct estimate estimate)
{
    double allowed = change->threshold * estimate.base;
    change->base = estimate.base;
    change->new = estimate.new;
    change->fraction = fraction_of(estimate.new - estimate.base, estimate.base);
    change->low = fmax(fraction_of(estimate.low, estimate.base), -1);
    change->high = fraction_of(estimate.high, estimate.base);
    change->verdict = estimate.low > allowed                   ? VERDICT_WORSE
                      : estimate.new - estimate.base > allowed ? VERDICT_UNCERTAIN
                      : estimate.high < -allowed               ? VERDICT_BETTER
                                                               : VERDICT_SAME;
}

/* Tests that share a heap hand faults to each other, often alike in every repeat, when as little as
 * the length of a path changes. Where they are seen to, a rise among them is that much less sure.
 */
static void judge_pending(struct matcher *matcher)
{
    const struct comparison *comparison = matcher->comparison;
    const struct gate *gates = (const struct gate *)comparison->gates->data;
    const struct pending *all = (const struct pending *)matcher->pending->data;
    guint count = matcher->pending->len;
    g_autofree double *unrest = g_new0(double, comparison->gates->len);
    for (guint i = 0; i < count; i++)
        unrest[all[i].gate - gates] += all[i].unrest;
    for (guint i = 0; i < count; i++) {
        const struct pending *pending = &all[i];
        double of_others = unrest[pending->gate - gates] - pending->unrest;
        double moved = fmin(fmin(of_others, heap_most_moved(pending->gate->base)),
                            fabs(pending->new_in_phases - pending->base_in_phases));
        /* Bonferroni's correction holds however the rows depend on each other. */
        double error_rate = (1 - COMPARISON_CONFIDENCE) / count;
        matcher->base.measure = pending->gate->base;
        matcher->base.drift = pending->base_drift;
        matcher->new.measure = pending->gate->new;
        matcher->new.drift = pending->new_drift;
        struct estimate estimate = estimate_rows(matcher, pending->base, pending->new, error_rate);
        estimate.low -= moved;
        estimate.high += moved;
        judge(&g_array_index(comparison->changes, struct change, pending->change), estimate);
    }
}

static int compare_changes(gconstpointer a, gconstpointer b)
{
    const struct change *left = a, *right = b;
    int order = COMPARE(left->verdict, right->verdict);
    return order ? order : COMPARE(fmax(right->fraction, -2), fmax(left->fraction, -2));
}

static gboolean require_means(const struct table *table, const char *name, GError **error)
{
    return !table->repeats_differ ||
           refuse(error,
                  "%s holds runs that were repeated different numbers of times\n"
                  "record them with the same -r, or compare them one by one",
                  name);
}

struct comparison *comparison_build(const struct report *base, const struct report *new,
                                    const struct comparison_choices *choices, GError **error)
{
    if (!require_means(base->table, "BASE", error) || !require_means(new->table, "NEW", error))
        return NULL;
    enum method method = method_choose(base->table->dataset, new->table->dataset);
    GArray *gates = gates_choose(base, new, method, &choices->gates, error);
    if (!gates)
        return NULL;
    struct comparison *comparison = g_new(struct comparison, 1);
    *comparison = (struct comparison){
        base, new, method, gates, g_array_new(FALSE, FALSE, sizeof(struct change)), .passed = true};
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(struct pending));
    bool by_test = grouping_has(base->table->grouping, "test");
    g_autoptr(PhaseWork) base_phases = by_test ? phase_work_new(base->table) : NULL;
    g_autoptr(PhaseWork) new_phases = by_test ? phase_work_new(new->table) : NULL;
    struct matcher matcher = {comparison, pending, table_names_a_test(base->table),
                              .base.phases = base_phases, .new.phases = new_phases};
    for (guint i = 0; i < gates->len; i++)
        compare_gate(&matcher, &g_array_index(gates, struct gate, i));
    judge_pending(&matcher);

    GArray *changes = comparison->changes;
    g_array_sort(changes, compare_changes);
    for (guint i = 0; i < changes->len; i++) {
        enum verdict verdict = g_array_index(changes, struct change, i).verdict;
        comparison->counts[verdict]++;
        comparison->passed &= !verdict_fails(verdict);
    }
    comparison->shown_count = choices->top ? MIN(choices->top, changes->len) : changes->len;
    comparison_add_notes(comparison, &choices->gates);
    return comparison;
}

void comparison_free(struct comparison *comparison)
{
    g_array_unref(comparison->gates);
    g_array_unref(comparison->changes);
    g_array_unref(comparison->notes);
    g_clear_pointer(&comparison->own_sides, sides_free);
    g_free(comparison);
}

int comparison_exit_status(const struct comparison *comparison)
{
    return comparison->passed ? 0 : EXIT_GAP;
}
