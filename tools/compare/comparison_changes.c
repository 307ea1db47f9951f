/* Matches the two sides' rows, and gives each pair its verdicts. */
#include "compare/comparison.h"

#include "compare/sides/early_thread.h"
#include "compare/sides/harness.h"
#include "compare/statistics/machine_speed.h"
#include "compare/statistics/readings.h"
#include "compare/statistics/sampled_rows.h"
#include "compare/statistics/significance.h"
#include "table/keys/test_key.h"
#include "table/repeats.h"

#include <math.h>

static const double UNUSUAL_DEVIATIONS = 8;

/* One gate's readings on both sides. */
struct gate_sides {
    const struct gate *gate;
    struct side base, new;
    const GArray *gates;          /* all of them */
    double unrest;                /* of all its pending changes */
    struct sampled_rows *sampled; /* for rows of samples */
};

/* A change whose interval waits until we know how many there are. */
struct pending {
    guint change;
    const struct gate_sides *sides;
    const struct row *base, *new;
    double unrest;
};

struct matcher {
    struct comparison *comparison;
    GArray *pending;
    bool has_harness; /* the rows are by test, and some test was named */
    bool has_same_tests;
    bool base_lacks_faults;
};

static struct series series_in(const struct side *side, const struct row *row)
{
    double values[side->table->repeat_count];
    struct readings readings = side_readings(side, row, values);
    struct series series = series_of(values, readings.count);
    series.usual_deviation = readings.usual_deviation;
    return series;
}

static struct estimate estimate_rows(enum method method, const struct pending *rows,
                                     double error_rate)
{
    const struct gate_sides *sides = rows->sides;
    double base_values[sides->base.table->repeat_count];
    double new_values[sides->new.table->repeat_count];
    struct readings before = side_readings(&sides->base, rows->base, base_values);
    struct readings after = side_readings(&sides->new, rows->new, new_values);
    if (isnan(sides->gate->slowdown))
        return method_estimator(method)(&before, &after, error_rate);
    double gained_work =
        machine_gained_work(sides->gates, &sides->base, rows->base, &sides->new, rows->new);
    return estimate_without_slowdown(sides->gate, before, after, gained_work, error_rate);
}

/* What a test in a shared process lost, or swings by in its repeats, if that is beyond the usual.
 */
static double heap_unrest(const struct pending *pending, const struct series *base,
                          const struct series *new)
{
    double swing = 2 * sqrt(fmax(base->variance, new->variance));
    double before = side_on_shared_heap(&pending->sides->base, pending->base);
    double after = side_on_shared_heap(&pending->sides->new, pending->new);
    double unrest = fmax(before - after, fmin(fmax(swing, 0), fmax(before, after)));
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
    struct cell cells[row_cell_room(row)];
    for (size_t i = 0; i < side->table->repeat_count; i++) {
        struct sums sums = row_repeat(row, i, cells);
        holes.processes = MAX(holes.processes, sums.incomplete);
        if (side->measure->kind == OF_EVENT)
            holes.counts = MAX(holes.counts, sums.cells[side->measure->index].missing);
        holes.repeats += sums.processes == 0;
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
static bool settle_absence(const struct matcher *matcher, const struct pending *rows,
                           struct change *change)
{
    const struct gate_sides *sides = rows->sides;
    const struct row *base = rows->base, *new = rows->new;
    if (!base)
        return settle(change, VERDICT_NEW, NULL);
    if (matcher->has_harness && key_is_harness(sides->base.table, base->key)) {
        if (!matcher->has_same_tests)
            return settle(change, VERDICT_NOT_JUDGED, "the tests differ");
        if (!new)
            return settle(change, VERDICT_NOT_JUDGED, "not a test");
    }
    if (isnan(change->base))
        return settle(change, VERDICT_NOT_JUDGED, "BASE has no count");
    struct holes before = holes_in(&sides->base, base);
    if (!new &&before.repeats > 0)
        return settle(change, VERDICT_NOT_JUDGED, "not in every run");
    if (!new)
        return settle(change, VERDICT_MISSING, "not in NEW");
    struct holes after = holes_in(&sides->new, new);
    if (after.processes > before.processes)
        return settle(change, VERDICT_INCOMPLETE, "a process left no counts");
    if (isnan(change->new))
        return settle(change, VERDICT_MISSING, "NEW has no count");
    if (after.counts > before.counts)
        return settle(change, VERDICT_INCOMPLETE, "a count was lost");
    if (after.repeats > 0 && before.repeats == 0)
        return settle(change, VERDICT_INCOMPLETE, "not in every repeat");
    return false;
}

/* Whether it lacks more counts than its incomplete processes explain. `row` may be NULL. */
static bool lacks_counts_alone(const struct side *side, const struct row *row)
{
    struct holes holes = row ? holes_in(side, row) : (struct holes){0};
    return holes.counts > holes.processes;
}

/* Either row may be NULL. */
static void compare_rows(struct matcher *matcher, struct gate_sides *sides,
                         const struct key_value *key, const struct row *base, const struct row *new)
{
    GArray *changes = matcher->comparison->changes;
    struct pending pending = {changes->len, sides, base, .new = new};
    struct series before = series_in(&sides->base, base), after = series_in(&sides->new, new);
    struct change change = change_for(sides->gate, key, before.mean, after.mean);
    bool settled = settle_absence(matcher, &pending, &change);
    /* Of an event that is not judged, we tell only what the judged ones do not show. */
    if (!sides->gate->is_judged &&
        !(settled && verdict_fails(change.verdict) && lacks_counts_alone(&sides->new, new)))
        return;
    /* A row that came or went, or lost a process, is listed once, and not again for each time. */
    if (sides->gate->is_extra && (!base || !new || change.verdict == VERDICT_INCOMPLETE))
        return;
    if (!settled && isnan(estimate_rows(matcher->comparison->method, &pending, 0.5).low)) {
        settle(&change, VERDICT_NOT_JUDGED, "needs repeats");
    } else if (!settled) {
        pending.unrest = heap_unrest(&pending, &before, &after);
        sides->unrest += pending.unrest;
        g_array_append_val(matcher->pending, pending);
    }
    g_array_append_val(changes, change);
}

/* Either row may be NULL. */
static void compare_sampled_rows(const struct matcher *matcher, const struct gate_sides *sides,
                                 const struct key_value *key, const struct row *base,
                                 const struct row *new)
{
    struct change change = change_for(sides->gate, key, 0, 0);
    change.unit = sampled_rows_are_of_time(sides->sampled, key) ? UNIT_NANOSECONDS : change.unit;
    change.is_simulated = comparison_is_simulated(matcher->comparison);
    change_judge(&change, sides->gate,
                 sampled_rows_estimate(sides->sampled, base, new, 1 - COMPARISON_CONFIDENCE));
    if ((!base || !new) && !sampled_rows_absence_tells(sides->sampled, key, new != NULL)) {
        if (change.verdict == VERDICT_WORSE)
            settle(&change, VERDICT_NEW, NULL);
        else
            settle(&change, VERDICT_NOT_JUDGED, base ? "not in NEW" : "not in BASE");
        *(base ? &change.new : &change.base) = change.fraction = change.low = change.high = NAN;
        change.is_undecided = false;
    }
    g_array_append_val(matcher->comparison->changes, change);
}

static void compare_gate(struct matcher *matcher, struct gate_sides *sides)
{
    const struct table *base = sides->base.table, *new = sides->new.table;
    const struct gate *gate = sides->gate;
    if (!gate->new) {
        struct change change =
            change_for(gate, NULL, measure_value(gate->base, &base->total.sums), NAN);
        settle(&change, VERDICT_MISSING, "NEW has no count");
        g_array_append_val(matcher->comparison->changes, change);
        return;
    }
    struct row **left = (struct row **)base->rows->pdata, **right = (struct row **)new->rows->pdata;
    for (guint i = 0, j = 0; i < base->rows->len || j < new->rows->len;) {
        int order = i == base->rows->len  ? 1
                    : j == new->rows->len ? -1
                                          : table_compare_keys(base, left[i]->key, right[j]->key);
        const struct key_value *key = order <= 0 ? left[i]->key : right[j]->key;
        const struct row *before = order <= 0 ? left[i] : NULL,
                         *after = order >= 0 ? right[j] : NULL;
        if (sides->sampled)
            compare_sampled_rows(matcher, sides, key, before, after);
        else
            compare_rows(matcher, sides, key, before, after);
        i += order <= 0;
        j += order >= 0;
    }
}

/* Tests that share a heap hand faults to each other, often alike in every repeat, when as little as
 * the length of a path changes. Where they are seen to, a rise among them is that much less sure.
 */
static double moved_by_heap(const struct pending *pending)
{
    const struct gate_sides *sides = pending->sides;
    double of_others = sides->unrest - pending->unrest;
    return fmin(fmin(of_others, heap_most_moved(sides->gate->base)),
                fabs(side_on_shared_heap(&sides->new, pending->new) -
                     side_on_shared_heap(&sides->base, pending->base)));
}

/* Bonferroni's correction holds however the rows depend on each other. A wide threshold keeps out
 * most false alarms by itself, and with the whole correction on top it would miss a threefold time.
 */
static double error_rate_for(const struct gate *gate, double intervals)
{
    return (1 - COMPARISON_CONFIDENCE) /
           fmax(gate->most_slowdown > 0 ? sqrt(intervals) : intervals, 1);
}

/* A time that did not change must cross the threshold as well as its noise to raise an alarm. So
 * the threshold can stand in for that much of the correction, down to the row's own interval. */
static void narrow_paired_time(struct estimate *estimate, const struct pending *pending)
{
    const struct gate *gate = pending->sides->gate;
    if (gate->base->unit != UNIT_NANOSECONDS)
        return;
    struct estimate own = estimate_rows(METHOD_PAIRED, pending, 1 - COMPARISON_CONFIDENCE);
    estimate->low = fmin(own.low, estimate->low + gate->threshold * estimate->base);
    estimate->high = fmax(own.high, estimate->high - gate->threshold * estimate->base);
}

static struct estimate estimate_pending(const struct matcher *matcher,
                                        const struct pending *pending)
{
    enum method method = matcher->comparison->method;
    struct estimate estimate =
        estimate_rows(method, pending, error_rate_for(pending->sides->gate, matcher->pending->len));
    if (method == METHOD_PAIRED)
        narrow_paired_time(&estimate, pending);
    return estimate;
}

static void judge_pending(const struct matcher *matcher)
{
    const struct comparison *comparison = matcher->comparison;
    for (guint i = 0; i < matcher->pending->len; i++) {
        const struct pending *pending = &g_array_index(matcher->pending, struct pending, i);
        struct estimate estimate = estimate_pending(matcher, pending);
        double moved = moved_by_heap(pending);
        const struct side *base = &pending->sides->base;
        estimate.low -=
            moved + (matcher->base_lacks_faults
                         ? early_thread_most_taken(base->measure, base->table, pending->base)
                         : 0);
        estimate.high += moved;
        struct change *change = &g_array_index(comparison->changes, struct change, pending->change);
        change_judge(change, pending->sides->gate, estimate);
        /* What a heap moves is alike in every repeat. */
        change->is_undecided &= moved == 0;
    }
}

/* Where the tests differ: the harness, and the tests that the other side lacks. */
static GPtrArray *unshared_rows(const struct matcher *matcher, const struct table *table,
                                const struct table *other)
{
    GPtrArray *rows = g_ptr_array_new();
    for (guint i = 0; matcher->has_harness && !matcher->has_same_tests && i < table->rows->len;
         i++) {
        struct row *row = table->rows->pdata[i];
        if (key_is_harness(table, row->key) || !table_find_row(other, row->key))
            g_ptr_array_add(rows, row);
    }
    return rows;
}

static struct change change_of_whole(const struct matcher *matcher, const struct gate_sides *sides,
                                     const struct whole *whole)
{
    struct estimate estimate = estimate_pending(
        matcher, &(struct pending){.sides = sides, .base = whole->base, .new = whole->new});
    struct change change = change_for(sides->gate, NULL, estimate.base, estimate.new);
    if (isnan(estimate.low))
        settle(&change, VERDICT_NOT_JUDGED, "needs repeats");
    else
        change_judge(&change, sides->gate, estimate);
    return change;
}

/* Returns whether they could be judged. */
static bool judge_commands(const struct matcher *matcher, const struct gate_sides *sides)
{
    struct comparison *comparison = matcher->comparison;
    struct table *base = comparison->base->table, *new = comparison->new->table;
    g_autoptr(GPtrArray) of_base = unshared_rows(matcher, base, new);
    g_autoptr(GPtrArray) of_new = unshared_rows(matcher, new, base);
    const struct row_lists left_out = {of_base, of_new};
    comparison->uncounted_obstacle = whole_commands_obstacle(base, new, left_out);
    if (comparison->uncounted_obstacle)
        return false;
    comparison->whole = whole_of_commands(base, new, left_out);
    struct change change = change_of_whole(matcher, sides, comparison->whole);
    comparison->uncounted_obstacle = change.why;
    g_array_append_val(comparison->changes, change);
    return true;
}

/* A row that is worse or better has said so itself. NULL unless several have not. */
static struct whole *whole_of_quiet_rows(const struct matcher *matcher,
                                         const struct gate_sides *sides)
{
    const struct comparison *comparison = matcher->comparison;
    g_autoptr(GPtrArray) base = g_ptr_array_new(), new = g_ptr_array_new();
    for (guint i = 0; i < matcher->pending->len; i++) {
        const struct pending *pending = &g_array_index(matcher->pending, struct pending, i);
        enum verdict verdict =
            g_array_index(comparison->changes, struct change, pending->change).verdict;
        if (pending->sides != sides || verdict == VERDICT_WORSE || verdict == VERDICT_BETTER ||
            (matcher->has_harness && key_is_harness(sides->base.table, pending->base->key)))
            continue;
        g_ptr_array_add(base, (gpointer)pending->base);
        g_ptr_array_add(new, (gpointer)pending->new);
    }
    return base->len > 1 ? whole_of_rows(comparison->base->table, comparison->new->table,
                                         (struct row_lists){base, new})
                         : NULL;
}

/* It is listed only if it fails, or if more rounds are to tell whether it does. */
static void judge_sum(const struct matcher *matcher, const struct gate_sides *sides)
{
    struct comparison *comparison = matcher->comparison;
    comparison->whole = whole_of_quiet_rows(matcher, sides);
    if (!comparison->whole)
        return;
    struct change change = change_of_whole(matcher, sides, comparison->whole);
    if (change.verdict == VERDICT_WORSE ||
        (change.verdict == VERDICT_UNCERTAIN && comparison->method == METHOD_PAIRED))
        g_array_append_val(comparison->changes, change);
    else
        g_clear_pointer(&comparison->whole, whole_free);
}

static void judge_whole(const struct matcher *matcher, const struct gate_sides *sides)
{
    const struct comparison *comparison = matcher->comparison;
    const struct gate *gate = sides->gate;
    if (!gate->is_judged || !gate->new || gate->base->kind != OF_CPU_TIME)
        return;
    if (uncounted_share(comparison->base, comparison->new) == 0 || !judge_commands(matcher, sides))
        judge_sum(matcher, sides);
}

void comparison_find_changes(struct comparison *comparison,
                             const struct comparison_choices *choices)
{
    const struct table *base = comparison->base->table, *new = comparison->new->table;
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(struct pending));
    bool has_harness = table_names_a_test(base);
    struct matcher matcher = {comparison, pending, has_harness,
                              has_harness && harness_ran_same_tests(base, new),
                              choices->base_lacks_faults};
    g_autofree struct gate_sides *sides = g_new(struct gate_sides, comparison->gates->len);
    for (guint i = 0; i < comparison->gates->len; i++) {
        struct gate *gate = &g_array_index(comparison->gates, struct gate, i);
        sides[i] = (struct gate_sides){gate, side_of(base, choices->base_phases, gate->base),
                                       .new = side_of(new, choices->new_phases, gate->new),
                                       .gates = comparison->gates};
        if (gate->base->kind == OF_SAMPLES)
            sides[i].sampled = sampled_rows_new(&sides[i].base, &sides[i].new, comparison->method);
        compare_gate(&matcher, &sides[i]);
        g_clear_pointer(&sides[i].sampled, sampled_rows_free);
        gate->slowdown = machine_slowdown(comparison->changes, base, gate);
    }
    judge_pending(&matcher);
    for (guint i = 0; i < comparison->gates->len; i++)
        judge_whole(&matcher, &sides[i]);
}
