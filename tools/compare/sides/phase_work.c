#include "compare/sides/phase_work.h"

struct phase_work {
    GHashTable *amounts; /* by row: the sum of each of the table's events, then the minor faults */
};

struct phase_work *phase_work_new(void)
{
    struct phase_work *work = g_new(struct phase_work, 1);
    work->amounts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return work;
}

void phase_work_free(struct phase_work *work)
{
    g_hash_table_unref(work->amounts);
    g_free(work);
}

void phase_work_add(struct phase_work *work, const struct table *table, const struct row *row,
                    const struct slice *slice)
{
    if (slice->variables == slice->program->variables)
        return;
    double *amounts = g_hash_table_lookup(work->amounts, row);
    if (!amounts) {
        amounts = g_new0(double, table->events->len + 1);
        g_hash_table_insert(work->amounts, (gpointer)row, amounts);
    }
    const struct event *events = slice->program->events;
    guint index;
    for (size_t i = 0; events[i].name; i++)
        if (status_has_value(slice->amounts[i].status) &&
            g_ptr_array_find(table->events, events[i].name, &index))
            amounts[index] += (double)slice->amounts[i].value;
    if (slice->usage && slice->usage->fields[USAGE_MINOR_FAULTS] != RECORD_UNKNOWN)
        amounts[table->events->len] += (double)slice->usage->fields[USAGE_MINOR_FAULTS];
}

double phase_work_value(const struct phase_work *work, const struct table *table,
                        const struct row *row, const struct measure *measure)
{
    const double *amounts = work ? g_hash_table_lookup(work->amounts, row) : NULL;
    bool is_faults = measure->kind == OF_USAGE && measure->index == USAGE_MINOR_FAULTS;
    if (!amounts || (measure->kind != OF_EVENT && !is_faults))
        return 0;
    return amounts[is_faults ? table->events->len : measure->index] / (double)table->repeat_count;
}

bool phase_work_exists(const struct phase_work *work)
{
    return work && g_hash_table_size(work->amounts) > 0;
}
