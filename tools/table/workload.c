#include "table/workload.h"

#include "support/sorted.h"
#include "table/repeats.h"
#include "table/slices.h"

#include <math.h>

/* A time at which the number of working programs changes. */
struct change {
    uint64_t date_us;
    union {
        int64_t step;     /* until they are added up */
        double earned_ns; /* then: the share of one that had worked ever since the first */
    };
};

/* A time during which a process had a live child. */
struct cover {
    uint64_t begin_us, end_us;
    guint process;
};

/* There can be millions of programs, so only the periods of parents are kept. */
struct workload {
    const struct dataset *dataset;
    bool by_repeat;
    GArray *periods;
    GHashTable *ranges;  /* of the periods, for each program of a parent */
    GHashTable *changes; /* for each repeat, an array by date */
    int64_t most_working;
};

struct period_walk {
    work_period_visitor *visit;
    void *context;
};

/* Counters go first, since usage includes the loading of the program, which came before its start.
 */
static double cpu_us_of(const struct slice *slice)
{
    uint64_t enabled_ns = 0;
    for (size_t i = 0; slice->program->events[i].name; i++)
        enabled_ns = MAX(enabled_ns, slice->amounts[i].enabled_ns);
    const uint64_t *usage = slice->usage->fields;
    if (enabled_ns > 0)
        return (double)enabled_ns / 1000;
    return usage[USAGE_USER_US] == RECORD_UNKNOWN || usage[USAGE_SYSTEM_US] == RECORD_UNKNOWN
               ? NAN
               : (double)usage[USAGE_USER_US] + (double)usage[USAGE_SYSTEM_US];
}

static void add_period(GArray *periods, struct work_period period)
{
    if (period.end_us > period.begin_us)
        g_array_append_val(periods, period);
}

static void visit_slice(const struct slice *slice, void *context)
{
    const struct period_walk *walk = context;
    struct work_period period = {program_date_us(slice->program, slice->begin_us),
                                 program_date_us(slice->program, slice->end_us),
                                 .working = WORKING_FULLY};
    if (period.end_us <= period.begin_us)
        return;
    period.cpus = cpu_us_of(slice) / (double)(period.end_us - period.begin_us);
    walk->visit(&period, walk->context);
}

void workload_each_period(const struct workload *workload, const struct program *program,
                          work_period_visitor *visit, void *context)
{
    const struct index_range *range = g_hash_table_lookup(workload->ranges, program);
    if (!range)
        slices_each(program, SPLIT_NONE, visit_slice, &(struct period_walk){visit, context});
    for (guint i = range ? range->first : 0; range && i < range->end; i++)
        visit(&g_array_index(workload->periods, struct work_period, i), context);
}

static int compare_covers(gconstpointer a, gconstpointer b)
{
    const struct cover *left = a, *right = b;
    return left->process != right->process ? COMPARE(left->process, right->process)
                                           : COMPARE(left->begin_us, right->begin_us);
}

/* Where it overlaps the last, that one grows. */
static void add_cover(GArray *covers, struct cover cover)
{
    struct cover *last = covers->len ? &g_array_index(covers, struct cover, covers->len - 1) : NULL;
    if (last && last->process == cover.process && last->begin_us <= cover.begin_us &&
        cover.begin_us <= last->end_us)
        last->end_us = MAX(last->end_us, cover.end_us);
    else
        g_array_append_val(covers, cover);
}

static gpointer repeat_of(const struct workload *workload, const struct program *program)
{
    return GSIZE_TO_POINTER(workload->by_repeat ? repeats_index(program) : 0);
}

/* While the periods of a parent, or those of its children, go by. */
struct parent_walk {
    GArray *covers;
    guint process;
    GArray *periods;
};

static void cover_parent(const struct work_period *period, void *context)
{
    const struct parent_walk *walk = context;
    add_cover(walk->covers, (struct cover){period->begin_us, period->end_us, walk->process});
}

/* A new array, by process and time, in which none overlap. */
static GArray *find_covers(const struct workload *workload)
{
    const struct dataset *dataset = workload->dataset;
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(struct cover));
    for (guint i = 0; i < dataset->programs->len; i++) {
        const struct program *program = dataset->programs->pdata[i];
        const struct process *parent = program->process->parent;
        if (parent && repeat_of(workload, parent->programs[0]) == repeat_of(workload, program))
            workload_each_period(
                workload, program, cover_parent,
                &(struct parent_walk){all, .process = dataset_index_of(dataset, parent)});
    }
    g_array_sort(all, compare_covers);
    GArray *covers = g_array_new(FALSE, FALSE, sizeof(struct cover));
    for (guint i = 0; i < all->len; i++)
        add_cover(covers, g_array_index(all, struct cover, i));
    return covers;
}

/* The covers of the process that overlap the period. */
static struct index_range covers_during(const GArray *covers, guint process,
                                        const struct work_period *period)
{
    const struct cover *all = (const struct cover *)covers->data;
    guint first = (guint)count_up_to(&(struct cover){period->begin_us, .process = process}, all,
                                     covers->len, sizeof *all, compare_covers);
    if (first > 0 && all[first - 1].process == process && all[first - 1].end_us > period->begin_us)
        first--;
    guint end = first;
    while (end < covers->len && all[end].process == process && all[end].begin_us < period->end_us)
        end++;
    return (struct index_range){first, end};
}

/* Keeps the period, in parts with and without children. */
static void divide_period(const struct work_period *period, void *context)
{
    const struct parent_walk *walk = context;
    const struct work_period whole = *period;
    struct index_range range = covers_during(walk->covers, walk->process, period);
    const struct cover *all = (const struct cover *)walk->covers->data;
    double length_us = (double)(whole.end_us - whole.begin_us), covered_us = 0;
    for (guint i = range.first; i < range.end; i++)
        covered_us +=
            (double)(MIN(all[i].end_us, whole.end_us) - MAX(all[i].begin_us, whole.begin_us));
    double cpu_us = whole.cpus * length_us, alone_us = length_us - covered_us;
    bool works_beside = covered_us > 0 && cpu_us > alone_us;
    struct work_period alone = whole, beside = {.has_children = true};
    if (works_beside) {
        double cpus = (cpu_us - alone_us) / covered_us;
        beside.working = (uint32_t)(fmin(cpus, 1) * WORKING_FULLY);
        beside.cpus = cpus > 1 ? whole.cpus : cpus;
        alone.cpus = cpus > 1 ? whole.cpus : 1;
    } else if (alone_us > 0) {
        alone.cpus = cpu_us / alone_us;
    }
    for (guint i = range.first; i < range.end; i++) {
        alone.end_us = beside.begin_us = MAX(all[i].begin_us, whole.begin_us);
        beside.end_us = MIN(all[i].end_us, whole.end_us);
        add_period(walk->periods, alone);
        add_period(walk->periods, beside);
        alone.begin_us = beside.end_us;
    }
    alone.end_us = whole.end_us;
    add_period(walk->periods, alone);
}

static void divide_parents(struct workload *workload)
{
    g_autoptr(GArray) covers = find_covers(workload);
    for (guint i = 0; i < covers->len; i++) {
        guint index = g_array_index(covers, struct cover, i).process;
        if (i > 0 && index == g_array_index(covers, struct cover, i - 1).process)
            continue;
        const struct process *process =
            &g_array_index(workload->dataset->processes, struct process, index);
        for (uint32_t j = 0; j < process->program_count; j++) {
            struct index_range *range = g_new(struct index_range, 1);
            range->first = workload->periods->len;
            workload_each_period(workload, process->programs[j], divide_period,
                                 &(struct parent_walk){covers, index, workload->periods});
            range->end = workload->periods->len;
            g_hash_table_insert(workload->ranges, process->programs[j], range);
        }
    }
}

static int compare_changes(gconstpointer left, gconstpointer right)
{
    return COMPARE(((const struct change *)left)->date_us, ((const struct change *)right)->date_us);
}

static void add_changes(const struct work_period *period, void *changes)
{
    const struct change edges[] = {{period->begin_us, .step = period->working},
                                   {period->end_us, .step = -(int64_t)period->working}};
    if (period->working)
        g_array_append_vals(changes, edges, G_N_ELEMENTS(edges));
}

static void find_changes(struct workload *workload)
{
    for (guint i = 0; i < workload->dataset->programs->len; i++) {
        const struct program *program = workload->dataset->programs->pdata[i];
        GArray *changes = g_hash_table_lookup(workload->changes, repeat_of(workload, program));
        if (!changes) {
            changes = g_array_new(FALSE, FALSE, sizeof(struct change));
            g_hash_table_insert(workload->changes, repeat_of(workload, program), changes);
        }
        workload_each_period(workload, program, add_changes, changes);
    }
}

static void add_up_earnings(gpointer repeat, gpointer array, gpointer context)
{
    (void)repeat;
    struct workload *workload = context;
    GArray *sorted = array;
    g_array_sort(sorted, compare_changes);
    struct change *changes = (struct change *)sorted->data;
    int64_t working = 0;
    double earned_ns = 0;
    for (guint i = 0; i < sorted->len; i++) {
        if (working > 0 && changes[i].date_us > changes[i - 1].date_us) {
            earned_ns += (double)(changes[i].date_us - changes[i - 1].date_us) * 1000 *
                         WORKING_FULLY / (double)working;
            workload->most_working = MAX(workload->most_working, working);
        }
        working += changes[i].step;
        changes[i].earned_ns = earned_ns;
    }
}

struct workload *workload_new(const struct dataset *dataset, bool by_repeat)
{
    struct workload *workload = g_new(struct workload, 1);
    *workload = (struct workload){
        dataset, by_repeat, g_array_new(FALSE, FALSE, sizeof(struct work_period)),
        g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .changes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
    divide_parents(workload);
    find_changes(workload);
    g_hash_table_foreach(workload->changes, add_up_earnings, workload);
    return workload;
}

void workload_free(struct workload *workload)
{
    g_array_unref(workload->periods);
    g_hash_table_unref(workload->ranges);
    g_hash_table_unref(workload->changes);
    g_free(workload);
}

static double earned_until(const GArray *changes, uint64_t date_us)
{
    size_t count = count_up_to(&(struct change){.date_us = date_us}, changes->data, changes->len,
                               sizeof(struct change), compare_changes);
    if (count == 0)
        return 0;
    const struct change *last = &g_array_index(changes, struct change, count - 1), *next = last + 1;
    if (count == changes->len)
        return last->earned_ns;
    return last->earned_ns + (next->earned_ns - last->earned_ns) *
                                 (double)(date_us - last->date_us) /
                                 (double)(next->date_us - last->date_us);
}

static int compare_ends(gconstpointer left, gconstpointer right)
{
    return COMPARE(((const struct work_period *)left)->end_us,
                   ((const struct work_period *)right)->end_us);
}

double workload_share_ns(const struct workload *workload, const struct program *program,
                         uint64_t begin_us, uint64_t end_us)
{
    const GArray *changes = g_hash_table_lookup(workload->changes, repeat_of(workload, program));
    const struct index_range *range = g_hash_table_lookup(workload->ranges, program);
    uint64_t from_us = program_date_us(program, begin_us), to_us = program_date_us(program, end_us);
    if (from_us >= to_us || (range && range->first == range->end))
        return 0;
    if (!range)
        return earned_until(changes, to_us) - earned_until(changes, from_us);
    const struct work_period *period = &g_array_index(workload->periods, struct work_period,
                                                      range->first),
                             *end = period + (range->end - range->first);
    period += count_up_to(&(struct work_period){.end_us = from_us}, period, (size_t)(end - period),
                          sizeof *period, compare_ends);
    double share_ns = 0;
    for (; period < end && period->begin_us < to_us; period++)
        share_ns += (earned_until(changes, MIN(period->end_us, to_us)) -
                     earned_until(changes, MAX(period->begin_us, from_us))) *
                    period->working / WORKING_FULLY;
    return share_ns;
}

unsigned workload_most_working(const struct workload *workload)
{
    return (unsigned)((workload->most_working + WORKING_FULLY / 2) / WORKING_FULLY);
}
