#include "compare/causes/causes.h"

#include "compare/causes/cause_names.h"
#include "compare/causes/division.h"
#include "compare/causes/evidence.h"
#include "compare/causes/renames.h"
#include "compare/statistics/readings.h"

#include <math.h>

/* That a list names something that did not gain. */
static const double ERROR_RATE = 0.05;
/* Parts of a rise: the least for a cause, and the least and the most for a list without remark. */
static const double LEAST_PART = 0.03, LEAST_EXPLAINED = 0.5, MOST_EXPLAINED = 1.5;
/* Of a rise in wall time, what CPU time must account for. Twins on one CPU account for half. */
static const double LEAST_WORK_IN_WALL = 0.25;

static const char WAITING[] =
    "CPU time rose far less, so the rise is mostly waiting, which samples do not show";
static const char UNCOUNTED[] =
    "it may be in processes that left no counts, whose CPU time is judged as (all)";

/* One worse change, and what its causes divide: itself, or for wall time the CPU time. */
struct inquiry {
    const struct comparison *comparison;
    const struct change *change;
    struct division division;
    double margin; /* by which the rise of the levels may be too high */
    struct pool *pool;
    GArray *found;  /* of struct cause */
    GArray *stacks; /* of struct stack_work */
};

static double gain_of(const struct series sides[SIDE_COUNT])
{
    return sides[IN_NEW].mean - sides[IN_BASE].mean;
}

static double rise_of(const struct change *change)
{
    return change->new - change->base;
}

/* By how much the gain may be too high. What grew with the whole row is only as sure as the row's
 * own rise. NAN if nothing tells. */
static double margin_of(const struct inquiry *inquiry, const struct series sides[SIDE_COUNT],
                        double error_rate)
{
    double base = sides[IN_BASE].mean;
    /* Only one end of the interval matters. */
    return hypot(difference_margin(&sides[IN_BASE], &sides[IN_NEW], 2 * error_rate),
                 base > 0 ? fmin(base / inquiry->division.levels[IN_BASE], 1) * inquiry->margin
                          : 0);
}

static void add_cause(const struct inquiry *inquiry, struct cause cause,
                      const struct series sides[SIDE_COUNT])
{
    cause.is_exact = event_is_simulated(inquiry->change->event);
    cause.base = sides[IN_BASE].mean;
    cause.new = sides[IN_NEW].mean;
    cause.part = gain_of(sides) / rise_of(inquiry->change);
    g_array_append_val(inquiry->found, cause);
}

/* What a sample stands for, in the measure's unit. Long periods count for more, as in the noise. */
static double period_of(const struct inquiry *inquiry)
{
    if (event_is_simulated(inquiry->change->event))
        return 0;
    const struct sampled *base = &inquiry->division.row->total[IN_BASE],
                         *new = &inquiry->division.row->total[IN_NEW];
    double scale = division_of_samples(&inquiry->division, new, IN_NEW).mean *
                   (double)inquiry->division.row->repeats[IN_NEW] / new->weight;
    return scale * (base->squares + new->squares) / (base->weight + new->weight);
}

/* The chance of an error is divided among the functions as the samples are, so that a thousand
 * small ones neither get named nor hide a large one. */
static void judge_function(const struct inquiry *inquiry, const struct function_work *function,
                           struct series sides[SIDE_COUNT])
{
    const struct sampled *total = inquiry->division.row->total, *own = function->sides;
    double share = (own[IN_BASE].samples + own[IN_NEW].samples) /
                   (total[IN_BASE].samples + total[IN_NEW].samples);
    if (!(gain_of(sides) >= LEAST_PART * rise_of(inquiry->change)))
        return;
    series_add_sampling_noise(sides, period_of(inquiry), share);
    /* Without any sample, all of BASE's work may have been this function's. */
    double unseen = total[IN_BASE].samples == 0 ? inquiry->division.levels[IN_BASE] : 0;
    if (gain_of(sides) > margin_of(inquiry, sides, ERROR_RATE * share) + unseen)
        add_cause(
            inquiry,
            cause_of_function(inquiry->division.row, function, inquiry->comparison->new->table),
            sides);
}

/* Its counts are exact, so it needs no samples. */
static void judge_program(const struct inquiry *inquiry, const struct program_work *program,
                          const struct series sides[SIDE_COUNT])
{
    bool is_noise =
        program->repeats[IN_BASE] && gain_of(sides) <= margin_of(inquiry, sides, ERROR_RATE);
    /* A program that lives far longer than the rise is not what the row now waits for. */
    bool is_bystander = inquiry->division.measures[IN_NEW]->kind == OF_WALL &&
                        gain_of(sides) > MOST_EXPLAINED * rise_of(inquiry->change);
    if (is_noise || is_bystander || gain_of(sides) < LEAST_PART * rise_of(inquiry->change))
        return;
    add_cause(inquiry, cause_of_program(inquiry->division.row, program, inquiry->pool), sides);
}

static void judge_programs(const struct inquiry *inquiry)
{
    const GPtrArray *programs = inquiry->division.row->programs;
    for (guint i = 0; i < programs->len; i++) {
        const struct program_work *program = programs->pdata[i];
        struct series sides[SIDE_COUNT];
        division_of_program(&inquiry->division, program, sides);
        if (program->is_added)
            judge_program(inquiry, program, sides);
    }
}

static void judge_functions(const struct inquiry *inquiry)
{
    const struct division *division = &inquiry->division;
    for (guint i = 0; i < division->row->functions->len; i++) {
        const struct function_work *function = division->row->functions->pdata[i];
        if (!measure_covers(division->measures[IN_NEW], function->in_kernel))
            continue;
        struct series sides[SIDE_COUNT];
        for (int side = 0; side < SIDE_COUNT; side++)
            sides[side] = division_of_samples(division, &function->sides[side], side);
        judge_function(inquiry, function, sides);
    }
}

/* Returns the most by which the CPU time may have risen; NAN if that is not known. */
static double turn_to_cpu_time(struct inquiry *inquiry)
{
    const struct report *reports[] = {inquiry->comparison->base, inquiry->comparison->new};
    struct readings readings[SIDE_COUNT];
    g_autofree double *base_values = g_new(double, inquiry->division.row->repeats[IN_BASE]);
    g_autofree double *new_values = g_new(double, inquiry->division.row->repeats[IN_NEW]);
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct measure *measure = measures_find(reports[side]->measures, "cpu_ns");
        const struct row *row = inquiry->division.row->rows[side];
        if (!measure || isnan(measure_value(measure, &row->sums)))
            return NAN;
        inquiry->division.measures[side] = measure;
        readings[side] = side_readings(&(struct side){reports[side]->table, .measure = measure},
                                       row, side == IN_BASE ? base_values : new_values);
    }
    struct estimate estimate = method_estimator(inquiry->comparison->method)(
        &readings[IN_BASE], &readings[IN_NEW], ERROR_RATE);
    inquiry->division.levels[IN_BASE] = estimate.base;
    inquiry->division.levels[IN_NEW] = estimate.new;
    inquiry->margin = estimate.new - estimate.base - estimate.low;
    return estimate.high;
}

static int compare_gains(gconstpointer a, gconstpointer b)
{
    return COMPARE(((const struct cause *)b)->part, ((const struct cause *)a)->part);
}

static const char *remark_on(const struct inquiry *inquiry)
{
    double explained = 0;
    for (guint i = 0; i < inquiry->found->len; i++) {
        const struct cause *cause = &g_array_index(inquiry->found, struct cause, i);
        explained += (cause->new - cause->base) /
                     (inquiry->division.levels[IN_NEW] - inquiry->division.levels[IN_BASE]);
    }
    if (explained > MOST_EXPLAINED)
        return "these gained more than the rise, so others lost: code may have moved or been "
               "inlined";
    if (explained >= LEAST_EXPLAINED)
        return NULL;
    double seen =
        division_of_samples(&inquiry->division, &inquiry->division.row->total[IN_NEW], IN_NEW)
            .mean /
        inquiry->division.levels[IN_NEW];
    if (!(seen >= LEAST_EXPLAINED))
        return "most of the work has no samples: it is in the kernel, or in processes that are "
               "brief or were not sampled";
    if (event_is_simulated(inquiry->change->event))
        return inquiry->found->len > 0
                   ? "the rest is spread thinly; --by test,symbol lists every function"
                   : "the rise is spread thinly; --by test,symbol lists every function";
    return inquiry->found->len > 0
               ? "no other function gained beyond the noise of its samples"
               : "no function gained beyond the noise of its samples; more repeats or a higher "
                 "sample_rate may show one";
}

/* A program that one side did not sample would look new, or gone. */
static void weigh_stacks(const struct inquiry *inquiry)
{
    const struct breakdown *row = inquiry->division.row;
    double rates[SIDE_COUNT];
    for (int side = 0; side < SIDE_COUNT; side++)
        rates[side] = division_of_samples(&inquiry->division, &row->total[side], side).mean /
                      row->total[side].weight;
    for (guint i = 0; i < row->spots->len; i++) {
        const struct spot *spot = row->spots->pdata[i];
        double amount = spot->weight * rates[spot->side];
        struct stack_work work = {spot->stack, spot->side == IN_BASE ? amount : 0,
                                  spot->side == IN_NEW ? amount : 0};
        if (spot->stack && amount > 0 && (spot->function || spot->program->is_added) &&
            measure_covers(inquiry->division.measures[IN_NEW], spot->place->in_kernel))
            g_array_append_val(inquiry->stacks, work);
    }
}

static bool has_function_without_callers(const GArray *causes)
{
    for (guint i = 0; i < causes->len; i++) {
        const struct cause *cause = &g_array_index(causes, struct cause, i);
        if (!cause->is_program && !cause->callers)
            return true;
    }
    return false;
}

/* Returns the remark. */
static const char *inquire(struct inquiry *inquiry, struct comparison *comparison,
                           const struct breakdowns *all)
{
    if (inquiry->division.measures[IN_BASE]->kind == OF_WALL) {
        struct inquiry of_wall = *inquiry;
        double most = turn_to_cpu_time(inquiry);
        if (isnan(most))
            return NULL;
        if (most < LEAST_WORK_IN_WALL * rise_of(inquiry->change)) {
            judge_programs(&of_wall);
            return uncounted_share(comparison->base, comparison->new) > 0 ? UNCOUNTED : WAITING;
        }
    }
    judge_programs(inquiry);
    char *lack = evidence_lacking(all, inquiry->division.measures[IN_BASE]);
    if (lack) {
        comparison_add_note_once(comparison, "causes", lack);
        return NULL;
    }
    division_choose_scales(&inquiry->division, all->events[IN_NEW]);
    judge_functions(inquiry);
    if (all->have_stacks[IN_BASE] && all->have_stacks[IN_NEW])
        weigh_stacks(inquiry);
    else if (has_function_without_callers(inquiry->found))
        comparison_add_note_once(
            comparison, "causes",
            g_strdup("to see the callers of the causes, record both sides with --stacks"));
    return remark_on(inquiry);
}

static bool cpu_time_is_worse(const struct comparison *comparison, const struct key_value *key,
                              size_t count)
{
    const struct change *worse = (const struct change *)comparison->changes->data;
    for (size_t i = 0; i < count; i++)
        if (worse[i].key == key &&
            comparison_gate_of(comparison, &worse[i])->base->kind == OF_CPU_TIME)
            return true;
    return false;
}

static struct causes *causes_of(struct comparison *comparison, const struct change *change,
                                const struct breakdowns *all)
{
    const struct gate *gate = comparison_gate_of(comparison, change);
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(struct cause));
    g_autoptr(GArray) stacks = g_array_new(FALSE, FALSE, sizeof(struct stack_work));
    struct inquiry inquiry = {comparison,
                              change,
                              {breakdowns_find(all, change->key),
                               {gate->base, gate->new},
                               .levels = {change->base, change->new}},
                              change->base > 0 ? (change->fraction - change->low) * change->base
                                               : 0,
                              .pool = comparison->new->table->pool,
                              .found = found,
                              .stacks = stacks};
    struct causes *causes = pool_take(inquiry.pool, sizeof *causes);
    /* A peak is no sum of parts. */
    if (change->unit != UNIT_BYTES)
        causes->remark = inquire(&inquiry, comparison, all);
    g_array_sort(found, compare_gains);
    for (; causes->count < MIN(found->len, MOST_CAUSES); causes->count++)
        causes->list[causes->count] = g_array_index(found, struct cause, causes->count);
    for (const struct cause *cause = causes->list; cause < causes->list + causes->count; cause++)
        if (cause->why_unknown)
            comparison_add_note_once(comparison, "causes",
                                     g_strconcat("(unknown) is in ", cause->why_unknown, NULL));
    causes->stack_count = stacks->len;
    if (stacks->len > 0)
        causes->stacks =
            pool_copy(inquiry.pool, stacks->data, stacks->len * sizeof *causes->stacks);
    division_clear(&inquiry.division);
    return causes;
}

/* Of the first `count` changes: of those with a key, or else of the whole. Frees `all`. */
static gboolean explain(struct comparison *comparison, size_t count, struct breakdowns *all)
{
    if (!all)
        return FALSE;
    struct change *worse = (struct change *)comparison->changes->data;
    for (guint i = 0; i < all->rows->len; i++)
        renames_merge(all->rows->pdata[i]);
    for (size_t i = 0; i < count; i++) {
        if (!worse[i].key != !!all->whole)
            continue;
        struct causes *causes = causes_of(comparison, &worse[i], all);
        causes->are_echo = comparison_gate_of(comparison, &worse[i])->base->kind == OF_WALL &&
                           causes->remark != WAITING &&
                           cpu_time_is_worse(comparison, worse[i].key, count);
        worse[i].causes = causes;
    }
    breakdowns_free(all);
    return TRUE;
}

gboolean causes_find(struct comparison *comparison, struct sides *sides, GError **error)
{
    size_t count = MIN(comparison->counts[VERDICT_WORSE], comparison->shown_count);
    if (!grouping_has_counts(&sides->base.grouping))
        return TRUE;
    const struct change *worse = (const struct change *)comparison->changes->data;
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (size_t i = 0; i < count; i++)
        if (worse[i].key)
            g_ptr_array_add(keys, (gpointer)worse[i].key);
    bool whole_is_worse = keys->len < count;
    if (keys->len > 0 &&
        !explain(comparison, count, breakdowns_gather(sides, keys, FOR_CAUSES, error)))
        return FALSE;
    return !whole_is_worse ||
           explain(comparison, count, breakdowns_gather_whole(sides, comparison->whole, error));
}
