#include "render/report_grid.h"

#include "render/words.h"

#include <math.h>

struct column {
    enum { SHOWS_NAME, SHOWS_VALUE, SHOWS_SHARE, SHOWS_SPREAD } kind;
    size_t field; /* the table's `field_count` in a table without keys */
    const struct measure *measure;
    double largest; /* of its rows */
};

enum { LEAST, MEAN, MOST, IMBALANCE, BALANCE_ROWS };

/* Below the titles: the rows, the total, and the balance. */
static size_t total_row(const struct report *report)
{
    return report->table->field_count > 0 ? report->row_count + 1 : 1;
}

static char *title_of(const struct table *table, const struct column *column)
{
    if (column->kind == SHOWS_NAME)
        return g_strdup(column->field < table->field_count ? table->fields[column->field].name
                                                           : "");
    return g_strdup(column->kind == SHOWS_VALUE   ? column->measure->title
                    : column->kind == SHOWS_SHARE ? "share"
                                                  : "+-");
}

static char *value_words(const struct column *column, const struct sums *sums)
{
    const struct measure *measure = column->measure;
    const struct cell *cell = measure->kind == OF_EVENT ? &sums->cells[measure->index] : NULL;
    if (cell && !status_has_value(cell->status))
        return g_strdup(record_status_names[cell->status]);
    g_autofree char *value =
        words_among(measure_value(measure, sums), measure_shown_unit(measure), column->largest);
    return g_strconcat(words_for_marks(measure, sums), value, NULL);
}

static char *percentage(double fraction)
{
    return isfinite(fraction) ? g_strdup_printf("%.1f%%", 100 * fraction) : g_strdup("-");
}

static char *number_cell(const struct table *table, const struct column *column,
                         const struct row *row)
{
    if (column->kind == SHOWS_VALUE)
        return value_words(column, &row->sums);
    if (column->kind == SHOWS_SPREAD)
        return percentage(measure_spread(column->measure, table, row).mean_error);
    return percentage(measure_value(column->measure, &row->sums) /
                      measure_value(column->measure, &table->total.sums));
}

static char *balance_cell(const struct report *report, const struct column *column, size_t line)
{
    for (guint i = 0; column->kind == SHOWS_VALUE && i < report->balances.of_measures->len; i++) {
        const struct balance *balance =
            &g_array_index(report->balances.of_measures, struct balance, i);
        const double values[] = {balance->least, balance->mean, balance->most};
        if (balance->measure == column->measure)
            return line == IMBALANCE
                       ? percentage(balance->imbalance)
                       : words_among(values[line], measure_shown_unit(column->measure),
                                     column->largest);
    }
    return g_strdup("");
}

static char *cell(const void *context, size_t line, size_t index)
{
    static const char *const summaries[] = {"total", "minimum", "mean", "maximum", "imbalance"};
    const struct report_grid *shown = context;
    const struct report *report = shown->report;
    const struct table *table = report->table;
    const struct column *column = &g_array_index(shown->columns, struct column, index);
    size_t total = total_row(report);
    if (line == 0)
        return title_of(table, column);
    if (line >= total && column->kind == SHOWS_NAME)
        return g_strdup(index == 0 ? summaries[line - total] : "");
    if (line > total)
        return balance_cell(report, column, line - total - 1);
    const struct row *row = line == total ? &table->total : table->rows->pdata[line - 1];
    if (column->kind == SHOWS_NAME)
        return words_for_key(&table->fields[column->field], &row->key[column->field]);
    return number_cell(table, column, row);
}

static enum grid_style style(const void *context, size_t line)
{
    const struct report_grid *shown = context;
    return line == total_row(shown->report) ? STYLE_STRONG : STYLE_PLAIN;
}

static bool is_counted(const struct report *report, const char *event)
{
    const struct measure *measure = measures_find(report->measures, event);
    return measure && !isnan(measure_value(measure, &report->table->total.sums));
}

static bool is_refused(const struct report *report, const char *event)
{
    return measures_find(report->measures, event) && !is_counted(report, event);
}

/* Resource usage fills in for the events that could not be counted. */
static bool stands_in(const struct report *report, const struct measure *measure)
{
    if (measure->kind == OF_CPU_TIME)
        return report->cost == measure || is_refused(report, "task-clock");
    if (measure->kind != OF_USAGE)
        return false;
    switch (measure->index) {
    case USAGE_USER_US:
    case USAGE_SYSTEM_US:
        return report->cost->kind == OF_CPU_TIME;
    case USAGE_MINOR_FAULTS:
    case USAGE_MAJOR_FAULTS:
        return report->cost->kind == OF_CPU_TIME || is_refused(report, "page-faults");
    case USAGE_VOLUNTARY_SWITCHES:
    case USAGE_INVOLUNTARY_SWITCHES:
        return report->cost->kind == OF_CPU_TIME || is_refused(report, "context-switches");
    default:
        return false;
    }
}

static bool has_steps(const struct grouping *grouping)
{
    for (size_t i = 0; i < grouping->count; i++)
        if (grouping->keys[i].key->shows_weighted_wall)
            return true;
    return false;
}

static bool is_wanted(const struct report *report, const struct measure *measure)
{
    if (measure->kind == OF_PROCESSES)
        return !grouping_has(report->table->grouping, "process") &&
               !grouping_has(report->table->grouping, "thread");
    if (measure == report->sorted_by)
        return true;
    if (measure->kind == OF_WEIGHTED_WALL)
        return has_steps(report->table->grouping);
    if (measure->kind == OF_SAMPLES)
        return measure->index != TOTAL_WEIGHT &&
               !(measure->index == OWN_SAMPLES && report->table->is_simulated);
    if (measure->kind == OF_USAGE || measure->kind == OF_CPU_TIME)
        return measure->unit == UNIT_BYTES || stands_in(report, measure);
    return true;
}

static bool has_any_value(const struct report *report, const struct measure *measure)
{
    bool found = !isnan(measure_value(measure, &report->table->total.sums));
    for (size_t i = 0; !found && measure->kind == OF_METRIC && i < report->row_count; i++)
        found =
            !isnan(measure_value(measure, &((struct row *)report->table->rows->pdata[i])->sums));
    return found;
}

static void add_column(struct report_grid *shown, struct column column)
{
    g_array_append_val(shown->columns, column);
}

static void add_legend(struct report_grid *shown, bool applies, const char *line)
{
    if (applies && !g_ptr_array_find(shown->legend, line, NULL))
        g_ptr_array_add(shown->legend, (gpointer)line);
}

bool measure_shows_spread(const struct measure *measure)
{
    return measure->kind == OF_EVENT || measure->kind == OF_WALL || measure->kind == OF_CPU_TIME;
}

static void add_measure(struct report_grid *shown, const struct measure *measure)
{
    const struct report *report = shown->report;
    const struct table *table = report->table;
    g_ptr_array_add(shown->measures, (gpointer)measure);
    double largest = 0;
    for (size_t i = 0; i < report->row_count; i++)
        largest =
            fmax(largest, measure_value(measure, &((struct row *)table->rows->pdata[i])->sums));
    add_column(shown, (struct column){SHOWS_VALUE, .measure = measure, .largest = largest});
    if (table->repeat_count > 1 && measure_shows_spread(measure)) {
        add_column(shown, (struct column){SHOWS_SPREAD, .measure = measure});
        add_legend(shown, true, "+- is the standard error of the mean");
    }
    if (measure == report->cost && table->field_count > 0)
        add_column(shown, (struct column){SHOWS_SHARE, .measure = measure});
    if (measure->kind == OF_SAMPLES && measure->index == TOTAL_SAMPLES) {
        add_column(shown, (struct column){SHOWS_SHARE, .measure = measures_find(report->measures,
                                                                                "total_weight")});
        add_legend(
            shown, true,
            table->is_simulated
                ? "weight is the row's own code, and total adds all that it called; --sort total "
                  "puts callers first"
                : "self is the samples in the row's own code, and total adds those in all that it "
                  "called; --sort total puts callers first");
    }
    const char *marks = words_for_marks(measure, &table->total.sums);
    add_legend(shown, strchr(marks, '>'), "> marks a sum that lacks some programs' counts");
    add_legend(shown, strchr(marks, '~'), "~ marks a scaled estimate");
    add_legend(shown, measure->kind == OF_WEIGHTED_WALL,
               "weighted wall shares each moment among the programs then at work: it is high for "
               "what the job waited for");
    add_legend(shown, stands_in(report, measure),
               "columns with a space in their name come from resource usage, not from counters");
}

void report_grid_init(struct report_grid *shown, const struct report *report)
{
    const struct table *table = report->table;
    *shown = (struct report_grid){.report = report,
                                  .columns = g_array_new(FALSE, FALSE, sizeof(struct column)),
                                  .measures = g_ptr_array_new(),
                                  .legend = g_ptr_array_new()};
    for (size_t i = 0; i < MAX(table->field_count, 1); i++)
        if (table->field_count == 0 || field_is_shown(table, i))
            add_column(shown, (struct column){SHOWS_NAME, .field = i});
    size_t key_columns = shown->columns->len;
    for (guint i = 0; i < report->measures->len; i++) {
        const struct measure *measure = &g_array_index(report->measures, struct measure, i);
        if (is_wanted(report, measure) && has_any_value(report, measure))
            add_measure(shown, measure);
    }
    size_t rows =
        total_row(report) + 1 + (report->balances.of_measures->len > 0 ? BALANCE_ROWS : 0);
    shown->grid =
        (struct grid){shown->columns->len, key_columns, rows, cell, style, .context = shown};
}

void report_grid_clear(struct report_grid *shown)
{
    g_array_unref(shown->columns);
    g_ptr_array_unref(shown->measures);
    g_ptr_array_unref(shown->legend);
}

char *report_headline(const struct report *report)
{
    const struct table *table = report->table;
    guint count = table->dataset->processes->len;
    g_autofree char *processes = words_grouped(count, 0);
    GString *line = g_string_new(processes);
    g_string_append(line, count == 1 ? " process" : " processes");
    if (dataset_count_incomplete(table->dataset))
        g_string_append_printf(line, ", %zu incomplete", dataset_count_incomplete(table->dataset));
    if (table->drops_cut_repeat)
        g_string_append_printf(line, " in %zu repeats, of which the last is left out",
                               table->repeat_count + 1);
    else if (table->repeat_count > 1)
        g_string_append_printf(line, " in %zu repeats", table->repeat_count);
    if (table->repeat_count > 1)
        g_string_append_printf(
            line, "%s%s", grouping_has_counts(table->grouping) ? "; figures are their mean" : "",
            !table->samples       ? ""
            : table->is_simulated ? "; weights are their sum"
                                  : "; samples are their sum");
    g_autofree char *rows = words_grouped(table->rows->len, 0);
    if (report->row_count < table->rows->len)
        g_string_append_printf(line, "; the first %zu of %s rows", report->row_count, rows);
    return g_string_free(line, FALSE);
}
