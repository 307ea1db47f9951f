#include "stat/perf.h"

#include "core/base/text.h"
#include "records/runs.h"
#include "render/format.h"
#include "render/words.h"
#include "stat/perf_line.h"
#include "support/messages.h"
#include "table/repeats.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_LEADS = GROUPING_MOST_KEYS * KEY_MOST_FIELDS + 1, INTERVALS_UNDER_TITLES = 26 };

/* The fields that perf has too. */
static const struct perf_lead known_leads[] = {
    {"interval", LEAD_TIME, .width = 16}, {"thread", LEAD_THREAD, .width = 16},
    {"cpu", LEAD_CPU, .width = 6},        {"core", LEAD_DOMAIN, .width = 18},
    {"cache", LEAD_DOMAIN, .width = 22},  {"cluster", LEAD_DOMAIN, .width = 20},
    {"die", LEAD_DOMAIN, .width = 12},    {"socket", LEAD_DOMAIN, .width = 6},
    {"node", LEAD_DOMAIN, .width = 6},
};

struct writer {
    FILE *output;
    const struct report *report;
    const struct table *table;
    struct perf_style *style;
    size_t runs;
    int interval_field, tid_field, cpus_field; /* -1 where the table has none */
    struct perf_lead leads[MOST_LEADS];
    int lead_fields[MOST_LEADS];
    struct perf_line shape; /* what all lines share */
    bool is_timed;
    double elapsed_ns;
    GArray *items;
};

static void add_lead(struct writer *writer, const char *name, int field)
{
    struct perf_lead lead = {name, LEAD_TEXT, .width = 16};
    for (size_t i = 0; i < G_N_ELEMENTS(known_leads); i++)
        if (strcmp(known_leads[i].name, name) == 0)
            lead = known_leads[i];
    writer->lead_fields[writer->shape.lead_count] = field;
    writer->leads[writer->shape.lead_count++] = lead;
}

static void choose_shape(struct writer *writer)
{
    const struct table *table = writer->table;
    writer->shape.leads = writer->leads;
    writer->shape.cpus = writer->cpus_field < 0 ? -1 : 0;
    writer->shape.unit_width = strlen("unit");
    for (guint i = 0; i < writer->items->len; i++) {
        const char *unit = g_array_index(writer->items, struct perf_item, i).unit;
        writer->shape.unit_width = MAX(writer->shape.unit_width, (int)strlen(unit));
    }
    if (writer->is_timed)
        add_lead(writer, "interval", writer->interval_field);
    for (int i = 0; i < (int)table->field_count; i++)
        if (i != writer->interval_field && i != writer->tid_field && i != writer->cpus_field &&
            table->fields[i].shown != FIELD_IF_KNOWN && field_is_shown(table, (size_t)i))
            add_lead(writer, table->fields[i].name, i);
}

static int64_t key_number_in(const struct row *row, int field)
{
    return field >= 0 && row->key[field].kind != VALUE_NULL ? row->key[field].number : 0;
}

static void fill_leads(struct writer *writer, const struct row *row)
{
    for (size_t i = 0; i < writer->shape.lead_count; i++) {
        struct perf_lead *lead = &writer->leads[i];
        int field = writer->lead_fields[i];
        lead->tid = key_number_in(row, writer->tid_field);
        lead->value = field < 0 ? (struct key_value){VALUE_SECONDS,
                                                     .number = (int64_t)writer->style->moment_us}
                                : row->key[field];
        if (lead->value.kind == VALUE_NULL) {
            const char *words = writer->table->fields[field].null_text;
            lead->value = value_of_text(words ? words : "(none)");
        }
    }
}

/* perf has no value for a task that slept throughout. A CPU that it did not use reads 0. */
static bool has_slept(const struct table *table, const struct row *row)
{
    for (guint i = 0; i < table->events->len; i++)
        if (row->sums.cells[i].value || row->sums.cells[i].running_ns)
            return false;
    return table->grouping->split != SPLIT_CPU;
}

static const char *absence_of(const struct table *table, const struct row *row,
                              const struct perf_item *item, const struct cell *cell)
{
    if (cell->status == STATUS_NOT_SUPPORTED)
        return "<not supported>";
    /* These formats have no mark for a lower bound, which would read as a dip. */
    if (row->sums.lacks_unplaced && cell->missing)
        return "<not counted>";
    return !status_has_value(cell->status) || (!item->is_time && has_slept(table, row))
               ? "<not counted>"
               : NULL;
}

static double spread_percent(const struct writer *writer, const struct measure *measure,
                             const struct row *row)
{
    double error = measure ? measure_spread(measure, writer->table, row).mean_error : NAN;
    return writer->runs < 2 ? NAN : isnan(error) ? 0 : 100 * error;
}

static struct cell cell_of(const struct perf_item *item, const struct sums *sums)
{
    if (item->measure && !item->is_time)
        return sums->cells[item->measure->index];
    double time_ns = item->measure ? measure_value(item->measure, sums) : NAN;
    if (isnan(time_ns))
        return (struct cell){.status = STATUS_NOT_COUNTED};
    return (struct cell){(uint64_t)time_ns, (uint64_t)time_ns, (uint64_t)time_ns,
                         .status = STATUS_COUNTED};
}

/* perf's number is of the CPUs on which the event opened. With -a, each has a record of its own. */
static int64_t cpus_of(const struct writer *writer, const struct row *row,
                       const struct perf_item *item, const struct cell *cell)
{
    if (writer->cpus_field < 0)
        return -1;
    if (item->is_time || cell->status == STATUS_NOT_SUPPORTED)
        return item->is_time;
    size_t lacking = item->is_shared ? cell->missing / writer->table->repeat_count : 0;
    return MAX(key_number_in(row, writer->cpus_field) - (int64_t)lacking, 0);
}

static void write_item(struct writer *writer, const struct row *row, const struct perf_item *item)
{
    const struct row *source =
        item->is_time && writer->interval_field < 0 ? &writer->table->total : row;
    struct cell cell = cell_of(item, &source->sums);
    bool is_elsewhere = item->is_shared && item->measure && cell.status == STATUS_NOT_COUNTED &&
                        cell.enabled_ns == 0;
    if (is_elsewhere || (writer->style->hides_zeros && cell.value == 0))
        return;
    fill_leads(writer, row);
    g_autofree char *name = g_strconcat(item->title, item->pmu ? " [" : NULL, item->pmu, "]", NULL);
    struct perf_line line = writer->shape;
    line.cpus = cpus_of(writer, row, item, &cell);
    line.event = name;
    line.absence = absence_of(writer->table, row, item, &cell);
    line.value = (double)cell.value * item->scale;
    line.decimals = item->scale == floor(item->scale) ? 0 : 2;
    line.unit = item->unit;
    line.spread = spread_percent(writer, item->measure, source);
    line.enabled_ns = cell.enabled_ns;
    line.running_ns = cell.running_ns;
    line.metric = line.second_metric = (struct perf_metric){NAN, .unit = ""};
    if (!line.absence) {
        /* A shared count is whole without the other CPUs. */
        cell.missing = item->is_shared ? 0 : cell.missing;
        line.metric =
            perf_metric_of(&item->ratio, &cell, item->scale, &row->sums, writer->elapsed_ns);
        line.second_metric = perf_second_metric_of(&item->ratio, &cell, &row->sums);
    }
    perf_line_write(writer->output, &line, writer->style);
}

/* By CPU and by thread, perf goes event by event; otherwise, row by row. */
static void write_rows(struct writer *writer, struct row *const *rows, size_t count)
{
    const GArray *items = writer->items;
    bool by_event = grouping_has(writer->table->grouping, "cpu") || writer->tid_field >= 0;
    if (writer->is_timed && writer->style->form == PERF_TEXT &&
        writer->style->intervals_written++ % INTERVALS_UNDER_TITLES == 0)
        perf_line_write_titles(writer->output, &writer->shape);
    for (size_t i = 0; i < count * items->len; i++) {
        size_t row = by_event ? i % count : i / items->len;
        const struct perf_item *item =
            &g_array_index(items, struct perf_item, by_event ? i / count : i % items->len);
        if (row == 0 || !item->is_time)
            write_item(writer, rows[row], item);
    }
}

static int compare_field(gconstpointer left, gconstpointer right, gpointer field)
{
    /* As unsigned numbers less 1, null and 0 come last. */
    return COMPARE((uint64_t)key_number_in(*(struct row *const *)left, *(int *)field) - 1,
                   (uint64_t)key_number_in(*(struct row *const *)right, *(int *)field) - 1);
}

static void write_intervals(struct writer *writer)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_copy(writer->table->rows, NULL, NULL);
    g_ptr_array_set_size(rows, (gint)writer->report->row_count);
    if (!writer->report->sorted_by)
        g_ptr_array_sort_with_data(rows, compare_field, &writer->tid_field);
    g_ptr_array_sort_with_data(rows, compare_field, &writer->interval_field);
    /* Their readers take every line's time for a number, and late counts have none. */
    bool has_late_counts = report_count_lacking_rows(writer->report) > 0;
    for (guint first = 0, end = 0; first < rows->len; first = end) {
        if (has_late_counts && !key_number_in(rows->pdata[first], writer->interval_field))
            break;
        while (end < rows->len &&
               compare_field(&rows->pdata[first], &rows->pdata[end], &writer->interval_field) == 0)
            end++;
        write_rows(writer, (struct row *const *)rows->pdata + first, end - first);
    }
}

/* The command, if the records are of one run. */
static char *subject_of(const struct dataset *dataset)
{
    const struct run *first = dataset->runs->len ? run_at(dataset, 0) : NULL;
    bool is_one_run = first && first->arguments[0];
    for (guint i = 0; is_one_run && i < dataset->programs->len; i++)
        is_one_run = ((struct program *)dataset->programs->pdata[i])->run == first->id;
    guint count = dataset->processes->len;
    return is_one_run ? g_strjoinv(" ", (char **)first->arguments)
                      : g_strdup_printf("%u process%s", count, count == 1 ? "" : "es");
}

static void write_heading(const struct writer *writer)
{
    g_autofree char *subject = writer->style->subject ? g_strdup(writer->style->subject)
                                                      : subject_of(writer->table->dataset);
    g_autofree char *safe = printable(subject);
    const char *kind = writer->style->subject_kind;
    fprintf(writer->output, "\n Performance counter stats for %s'%s'", kind ? kind : "", safe);
    if (writer->runs > 1)
        fprintf(writer->output, " (%zu runs)", writer->runs);
    fputs(":\n\n", writer->output);
}

static void write_times(const struct writer *writer)
{
    const struct row *total = &writer->table->total;
    double seconds = writer->elapsed_ns / 1e9;
    if (writer->items->len > 0)
        fputc('\n', writer->output);
    if (writer->table->repeat_count > 1) {
        double percent =
            spread_percent(writer, measures_find(writer->report->measures, "wall_ns"), total);
        double error = seconds * percent / 100;
        int decimals = error > 0 ? 2 + MAX((int)ceil(-log10(error)), 0) : 9;
        fprintf(writer->output, " %17.*f +- %.*f seconds time elapsed  ( +-%6.2f%% )\n\n", decimals,
                seconds, decimals, error, percent);
        return;
    }
    fprintf(writer->output, " %17.9f seconds time elapsed\n\n", seconds);
    const uint64_t *usage = total->sums.usage.fields;
    if (usage[USAGE_USER_US] != RECORD_UNKNOWN && usage[USAGE_SYSTEM_US] != RECORD_UNKNOWN)
        fprintf(writer->output, " %17.9f seconds user\n %17.9f seconds sys\n\n\n",
                (double)usage[USAGE_USER_US] / 1e6, (double)usage[USAGE_SYSTEM_US] / 1e6);
}

static void write_run_counts(const struct writer *writer, const struct sums *sums)
{
    for (guint i = 0; i < writer->items->len; i++) {
        const struct perf_item *item = &g_array_index(writer->items, struct perf_item, i);
        struct cell cell = cell_of(item, sums);
        g_autofree char *title = printable(item->title);
        if (status_has_value(cell.status))
            fprintf(writer->output, "%s: %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", title, cell.value,
                    cell.enabled_ns, cell.running_ns);
    }
}

/* What -v adds. perf gives the counts only where they are not split. */
static void write_each_run(const struct writer *writer)
{
    const struct table *table = writer->table;
    struct cell cells[row_cell_room(&table->total)];
    for (size_t i = 0; i < table->repeat_count; i++) {
        if (table->repeat_count > 1)
            fprintf(writer->output, "[ perf stat: executing run #%zu ... ]\n", i + 1);
        struct sums sums = row_repeat(&table->total, i, cells);
        if (grouping_has(table->grouping, "total"))
            write_run_counts(writer, &sums);
    }
}

/* Like perf, this takes the last interval for a whole one. */
static double elapsed_ns_of(const struct writer *writer)
{
    const struct table *table = writer->table;
    if (writer->style->length_us)
        return (double)writer->style->length_us * 1000;
    for (guint i = 0; writer->is_timed && i < table->dataset->programs->len; i++) {
        const struct program *program = table->dataset->programs->pdata[i];
        if (program->traits->interval_ms)
            return program->traits->interval_ms * 1e6;
    }
    return (double)table->total.sums.wall_us * 1000 * (double)table->repeat_count /
           (double)MAX(writer->runs, table->repeat_count);
}

void perf_write(FILE *output, const struct report *report, struct perf_style *style)
{
    const struct table *table = report->table;
    g_autoptr(GArray) items = perf_items_resolve(report, style->items);
    struct writer writer = {output,
                            report,
                            table,
                            style,
                            style->runs ? style->runs : table->repeat_count,
                            table_find_field(table, "interval"),
                            table_find_field(table, "tid"),
                            table_find_field(table, "cpus"),
                            .items = items};
    writer.is_timed = style->moment_us || writer.interval_field >= 0;
    writer.elapsed_ns = elapsed_ns_of(&writer);
    choose_shape(&writer);
    bool is_framed = style->form == PERF_TEXT && !writer.is_timed;
    if (style->is_verbose)
        write_each_run(&writer);
    if (is_framed)
        write_heading(&writer);
    write_intervals(&writer);
    if (is_framed)
        write_times(&writer);
}

static gboolean write_form(FILE *output, const struct report *report, enum perf_form form,
                           GError **error)
{
    if (!grouping_has_counts(report->table->grouping))
        return refuse(error, "perf stat's formats hold counts, not samples\n"
                             "leave symbol and line out of --by, or try --format csv");
    perf_write(output, report, &(struct perf_style){form, .separator = ","});
    return TRUE;
}

#define PERF_FORMAT(object, name, form)                                                       \
    static gboolean write_##object(FILE *output, const struct report *report, GError **error) \
    {                                                                                         \
        return write_form(output, report, form, error);                                       \
    }                                                                                         \
    static const struct format object = {name, "total", .write = write_##object};             \
    REGISTER(format, object)

PERF_FORMAT(perf_text, "perf", PERF_TEXT);
PERF_FORMAT(perf_csv, "perf-csv", PERF_CSV);
PERF_FORMAT(perf_json, "perf-json", PERF_JSON);
PERF_FORMAT(perf_json_newer, "perf-json-newer", PERF_JSON_NEWER);
