#include "compare/causes/contents.h"

#include "compare/causes/division.h"
#include "compare/causes/evidence.h"

#include <math.h>

struct listing {
    const struct comparison *comparison;
    const struct breakdowns *all;
    struct pool *pool;
    GArray *found; /* of struct content */
};

/* Returns an empty list if the measure cannot be divided that way. */
typedef struct contents lister(const struct listing *listing, struct division *division);

static double amount_of(const struct division *division, const struct series *series, int side)
{
    return division->row->rows[side] && isnan(division->levels[side]) ? NAN : fmax(series->mean, 0);
}

static double size_of(const struct content *content)
{
    return fmax(content->base, content->new);
}

static void add_content(const struct listing *listing, const struct division *division,
                        struct content content, const struct series sides[SIDE_COUNT])
{
    content.base = amount_of(division, &sides[IN_BASE], IN_BASE);
    content.new = amount_of(division, &sides[IN_NEW], IN_NEW);
    if (!isnan(size_of(&content)))
        g_array_append_val(listing->found, content);
}

static int compare_sizes(gconstpointer left, gconstpointer right)
{
    return COMPARE(size_of(right), size_of(left));
}

/* Uses up what was found. */
static struct contents keep_largest(const struct listing *listing, const struct division *division)
{
    GArray *found = listing->found;
    struct contents contents = {division->measures[IN_NEW], .count = found->len};
    g_array_sort(found, compare_sizes);
    if (found->len > 0)
        contents.list = pool_copy(listing->pool, found->data,
                                  MIN(found->len, MOST_CONTENTS) * sizeof *contents.list);
    g_array_set_size(found, 0);
    return contents;
}

static struct contents list_programs(const struct listing *listing, struct division *division)
{
    const GPtrArray *programs = division->row->programs;
    for (guint i = 0; i < programs->len; i++) {
        const struct program_work *program = programs->pdata[i];
        struct series sides[SIDE_COUNT];
        division_of_program(division, program, sides);
        add_content(listing, division, (struct content){.name = program->exe}, sides);
    }
    return keep_largest(listing, division);
}

static struct contents list_functions(const struct listing *listing, struct division *division)
{
    const struct measure *measure = division->measures[IN_NEW];
    g_autofree char *lack = evidence_lacking(listing->all, measure);
    /* Samples do not show waiting. */
    if (lack || measure->kind == OF_WALL)
        return (struct contents){0};
    division_choose_scales(division, listing->all->events[IN_NEW]);
    for (guint i = 0; i < division->row->functions->len; i++) {
        const struct function_work *function = division->row->functions->pdata[i];
        if (!measure_covers(measure, function->in_kernel))
            continue;
        struct series sides[SIDE_COUNT];
        for (int side = 0; side < SIDE_COUNT; side++)
            sides[side] = division_of_samples(division, &function->sides[side], side);
        const char *name = pool_intern_string(listing->pool, function->name);
        add_content(listing, division, (struct content){name, .module = function->module}, sides);
    }
    division_clear(division);
    return keep_largest(listing, division);
}

static struct contents list_by_change(const struct listing *listing, lister *list,
                                      const struct breakdown *row, const struct change *change)
{
    const struct gate *gate = comparison_gate_of(listing->comparison, change);
    /* A peak and a ratio are no sums of parts. */
    if (change->unit == UNIT_BYTES || gate->base->kind == OF_METRIC)
        return (struct contents){0};
    return list(listing, &(struct division){
                             row, {gate->base, gate->new}, .levels = {change->base, change->new}});
}

/* By CPU time, or else by the event that was sampled. */
static struct contents list_by_cost(const struct listing *listing, lister *list,
                                    const struct breakdown *row)
{
    const struct report *reports[] = {listing->comparison->base, listing->comparison->new};
    const char *names[] = {"cpu_ns", listing->all->events[IN_NEW]};
    struct contents contents = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(names) && names[i] && contents.count == 0; i++) {
        struct division division = {.row = row};
        for (int side = 0; side < SIDE_COUNT; side++) {
            const struct measure *measure = measures_find(reports[side]->measures, names[i]);
            division.measures[side] = measure;
            division.levels[side] =
                measure && row->rows[side] ? measure_value(measure, &row->rows[side]->sums) : NAN;
        }
        if (division.measures[IN_BASE] && division.measures[IN_NEW])
            contents = list(listing, &division);
    }
    return contents;
}

static struct change_contents *list_all(const struct listing *listing)
{
    size_t count = listing->comparison->shown_count;
    const struct change *changes = (const struct change *)listing->comparison->changes->data;
    struct change_contents *all = pool_take(listing->pool, count * sizeof *all);
    g_autoptr(GHashTable) with_programs = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) with_functions = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < count; i++) {
        if (!changes[i].key)
            continue;
        struct breakdown *row = breakdowns_find(listing->all, changes[i].key);
        all[i].programs = list_by_change(listing, list_programs, row, &changes[i]);
        all[i].functions = list_by_change(listing, list_functions, row, &changes[i]);
        if (all[i].programs.count > 0)
            g_hash_table_add(with_programs, row);
        if (all[i].functions.count > 0)
            g_hash_table_add(with_functions, row);
    }
    for (size_t i = 0; i < count; i++) {
        if (!changes[i].key)
            continue;
        struct breakdown *row = breakdowns_find(listing->all, changes[i].key);
        if (g_hash_table_add(with_programs, row))
            all[i].programs = list_by_cost(listing, list_programs, row);
        if (g_hash_table_add(with_functions, row))
            all[i].functions = list_by_cost(listing, list_functions, row);
    }
    return all;
}

gboolean contents_find(struct comparison *comparison, struct sides *sides, GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (size_t i = 0; i < comparison->shown_count; i++) {
        const struct change *change = &g_array_index(comparison->changes, struct change, i);
        if (change->key)
            g_ptr_array_add(keys, (gpointer)change->key);
    }
    if (keys->len == 0 || !grouping_has_counts(&sides->base.grouping))
        return TRUE;
    g_autoptr(Breakdowns) all = breakdowns_gather(sides, keys, FOR_CONTENTS, error);
    if (!all)
        return FALSE;
    char *flaw = evidence_flaw(all);
    if (flaw)
        comparison_add_note_once(comparison, "causes", flaw);
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(struct content));
    comparison->contents =
        list_all(&(struct listing){comparison, all, comparison->new->table->pool, found});
    return TRUE;
}
