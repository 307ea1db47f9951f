#include "table/report.h"

#include "support/messages.h"
#include "table/metrics.h"

#include <math.h>

struct ranked_row {
    double value;
    struct row *row;
};

static int compare_ranked(gconstpointer a, gconstpointer b)
{
    return COMPARE(((const struct ranked_row *)b)->value, ((const struct ranked_row *)a)->value);
}

/* The sort is stable, so equal rows stay in the order of their keys. */
static void sort_by(GPtrArray *rows, const struct measure *measure)
{
    g_autoptr(GArray) ranked =
        g_array_sized_new(FALSE, FALSE, sizeof(struct ranked_row), rows->len);
    for (guint i = 0; i < rows->len; i++) {
        struct row *row = rows->pdata[i];
        double value = measure_value(measure, &row->sums);
        struct ranked_row entry = {isnan(value) ? -INFINITY : value, row};
        g_array_append_val(ranked, entry);
    }
    g_array_sort(ranked, compare_ranked);
    for (guint i = 0; i < rows->len; i++)
        rows->pdata[i] = g_array_index(ranked, struct ranked_row, i).row;
}

static int compare_leading_keys(gconstpointer left, gconstpointer right, gpointer leading)
{
    return table_compare_keys(leading, (*(struct row *const *)left)->key,
                              (*(struct row *const *)right)->key);
}

/* Intervals, ranks and CPUs stay in their order, and the rows within each go by cost. */
static void sort_as_usual(struct report *report, bool is_cut)
{
    const struct table *table = report->table;
    const struct grouping *grouping = table->grouping;
    struct table leading = {.field_count = 0};
    for (size_t k = 0; !is_cut && k < grouping->count && grouping->keys[k].key->is_ordered; k++) {
        const struct key_field *fields = grouping->keys[k].key->fields;
        for (size_t f = 0; f < KEY_MOST_FIELDS && fields[f].name; f++)
            leading.field_count =
                MAX(leading.field_count, (size_t)table_find_field(table, fields[f].name) + 1);
    }
    sort_by(table->rows, report->cost);
    if (leading.field_count > 0)
        g_ptr_array_sort_with_data(table->rows, compare_leading_keys, &leading);
    else
        report->sorted_by = report->cost;
}

static bool has_any_value(const struct table *table, const struct measure *measure)
{
    for (guint i = 0; i < table->rows->len; i++)
        if (!isnan(measure_value(measure, &((const struct row *)table->rows->pdata[i])->sums)))
            return true;
    return false;
}

static bool means_key_order(const struct table *table, const char *sort)
{
    return strcmp(sort, "key") == 0 || strcmp(sort, "name") == 0 ||
           g_strcmp0(sort, table->fields[0].name) == 0;
}

static gboolean sort_rows(struct report *report, const struct report_choices *choices,
                          GError **error)
{
    if (!choices->sort) {
        sort_as_usual(report, choices->top_is_unasked ? report->row_count < report->table->rows->len
                                                      : choices->top > 0);
        return TRUE;
    }
    if (means_key_order(report->table, choices->sort))
        return TRUE;
    report->sorted_by = measures_find(report->measures, choices->sort);
    if (report->sorted_by && !has_any_value(report->table, report->sorted_by)) {
        report_add_note(report, "sort", false, "sorted by %s, since no row has a value for %s",
                        report->cost->title, report->sorted_by->title);
        report->sorted_by = report->cost;
    }
    if (report->sorted_by) {
        sort_by(report->table->rows, report->sorted_by);
        return TRUE;
    }
    g_autofree const char **names = g_new0(const char *, report->measures->len + 2);
    names[0] = "key";
    for (guint i = 0; i < report->measures->len; i++)
        names[i + 1] = g_array_index(report->measures, struct measure, i).name;
    g_autofree char *nearest = suggestion(choices->sort, names);
    g_autofree char *all = g_strjoinv(", ", (char **)names);
    return refuse(error, "cannot sort by '%s'%s\nthese records have %s", choices->sort, nearest,
                  all);
}

static int compare_notes(gconstpointer left, gconstpointer right)
{
    return ((const struct note *)right)->is_gap - ((const struct note *)left)->is_gap;
}

static void clear_note(gpointer note)
{
    g_free(((struct note *)note)->text);
}

struct report *report_build(const struct dataset *dataset, struct grouping *grouping,
                            const struct report_choices *choices, GError **error)
{
    struct table *table = table_build(dataset, grouping, error);
    if (!table)
        return NULL;
    g_autoptr(Report) report = g_new(struct report, 1);
    *report = (struct report){table,
                              choices->top ? MIN(choices->top, table->rows->len) : table->rows->len,
                              measures_of(table),
                              .notes = g_array_new(FALSE, FALSE, sizeof(struct note)),
                              .has_balances = choices->wants_balances,
                              .unattributed_share = NAN};
    g_array_set_clear_func(report->notes, clear_note);
    report->metric_definitions = choices->metrics;
    report->metrics = metrics_add(report->measures, table, choices->metrics);
    report->cost = measures_cost(report->measures, table);
    report->balances.of_measures = g_array_new(FALSE, FALSE, sizeof(struct balance));
    report->balances.groups = g_array_new(FALSE, FALSE, sizeof(struct balance_group));
    if (!sort_rows(report, choices, error))
        return NULL;
    for (size_t i = 0; i < REGISTRY_SIZE(inspection); i++)
        REGISTRY_AT(inspection, i)->inspect(report);
    g_array_sort(report->notes, compare_notes);
    return g_steal_pointer(&report);
}

static void free_grouping(struct grouping *grouping)
{
    grouping_clear(grouping);
    g_free(grouping);
}

static struct report *regroup(const struct report *report, const char *keys, bool wants_balances)
{
    struct grouping *grouping = g_new0(struct grouping, 1);
    const struct report_choices choices = {.metrics = report->metric_definitions,
                                           .wants_balances = wants_balances};
    struct report *regrouped = grouping_parse(grouping, keys, NULL)
                                   ? report_build(report->table->dataset, grouping, &choices, NULL)
                                   : NULL;
    if (regrouped)
        regrouped->own_grouping = grouping;
    else
        free_grouping(grouping);
    return regrouped;
}

struct report *report_regroup(const struct report *report, const char *keys)
{
    return regroup(report, keys, report->has_balances);
}

struct report *report_regroup_plainly(const struct report *report, const char *keys)
{
    return regroup(report, keys, false);
}

void report_free(struct report *report)
{
    g_array_unref(report->measures);
    g_array_unref(report->notes);
    g_array_unref(report->balances.of_measures);
    g_array_unref(report->balances.groups);
    g_ptr_array_unref(report->metrics);
    table_free(report->table);
    g_clear_pointer(&report->own_grouping, free_grouping);
    g_free(report);
}

void report_add_note(struct report *report, const char *kind, bool is_gap, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    struct note note = {kind, g_utf8_make_valid(text, -1), is_gap};
    g_array_append_val(report->notes, note);
}

bool report_has_gaps(const struct report *report)
{
    return report->notes->len > 0 && g_array_index(report->notes, struct note, 0).is_gap;
}

guint report_count_lacking_rows(const struct report *report)
{
    const GPtrArray *rows = report->table->rows;
    guint count = 0;
    for (guint i = 0; i < rows->len; i++)
        count += ((const struct row *)rows->pdata[i])->sums.lacks_unplaced;
    return count;
}
