#include "compare/phase_work.h"

#include <math.h>

struct phase_work {
    struct grouping grouping; /* the original's, and one key more */
    struct table *table;
    GTree *rows; /* those of phases, by the original's key */
};

static void find(const struct key_use *use, const struct slice *slice, struct key_value *values)
{
    (void)use;
    if (slice->variables != slice->program->variables)
        values[0] = value_of_number(1);
}

static const struct key in_phase = {"in_phase", {{.name = "in_phase"}}, .find = find};

static int compare_keys(gconstpointer left, gconstpointer right, gpointer table)
{
    return table_compare_keys(table, left, right);
}

struct phase_work *phase_work_new(const struct table *table)
{
    if (table->of_samples || table->grouping->count == GROUPING_MOST_KEYS)
        return NULL;
    struct phase_work *work = g_new(struct phase_work, 1);
    work->grouping = *table->grouping;
    work->grouping.keys[work->grouping.count++] =
        (struct key_use){&in_phase, .place = table->grouping->count};
    work->table = table_build(table->dataset, &work->grouping, NULL);
    work->rows = g_tree_new_with_data(compare_keys, (gpointer)table);
    for (guint i = 0; i < work->table->rows->len; i++) {
        struct row *row = work->table->rows->pdata[i];
        if (row->key[table->field_count].kind != VALUE_NULL)
            g_tree_insert(work->rows, (gpointer)row->key, row);
    }
    return work;
}

void phase_work_free(struct phase_work *work)
{
    g_tree_unref(work->rows);
    table_free(work->table);
    g_free(work);
}

double phase_work_value(const struct phase_work *work, const struct row *row,
                        const struct measure *measure)
{
    const struct row *part = work && row ? g_tree_lookup(work->rows, row->key) : NULL;
    return part ? fmax(measure_value(measure, &part->sums), 0) : 0;
}
