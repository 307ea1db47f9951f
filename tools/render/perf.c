#include "render/perf.h"

#include "core/event_generic.h"
#include "render/format.h"
#include "render/perf_line.h"
#include "render/words.h"
#include "support/messages.h"

#include <linux/perf_event.h>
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
    const struct perf_ratios *ratios;
};

static int find_field(const struct table *table, const char *name)
{
    for (size_t i = 0; i < table->field_count; i++)
        if (strcmp(table->fields[i].name, name) == 0)
            return (int)i;
    return -1;
}

static void add_lead(struct writer *writer, const char *name, int field)
{
    struct perf_lead lead = {name, LEAD_TEXT, .width = 16};
    for (size_t i = 0; i < G_N_ELEMENTS(known_leads); i++)
        if (strcmp(known_leads[i].name, name) == 0)
            lead = known_leads[i];
    writer->lead_fields[writer->shape.lead_count] = field;
    writer->leads[writer->shape.lead_count++] = lead;
}

static void choose_leads(struct writer *writer)
{
    const struct table *table = writer->table;
    writer->shape.leads = writer->leads;
    writer->shape.cpus = writer->cpus_field < 0 ? -1 : 0;
    if (writer->is_timed)
        add_lead(writer, "interval", writer->interval_field);
    for (int i = 0; i < (int)table->field_count; i++)
        if (i != writer->interval_field && i != writer->tid_field && i != writer->cpus_field &&
            field_is_shown(table, (size_t)i))
            add_lead(writer, table->fields[i].name, i);
}

static int64_t number_in(const struct row *row, int field)
{
    return field >= 0 && row->key[field].kind != VALUE_NULL ? row->key[field].number : 0;
}

static void fill_leads(struct writer *writer, const struct row *row)
{
    for (size_t i = 0; i < writer->shape.lead_count; i++) {
        struct perf_lead *lead = &writer->leads[i];
        int field = writer->lead_fields[i];
        lead->tid = number_in(row, writer->tid_field);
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

static const char *absence_of(const struct table *table, const struct row *row, size_t event)
{
    enum count_status status = row->sums.cells[event].status;
    if (status == STATUS_NOT_SUPPORTED)
        return "<not supported>";
    return !status_has_value(status) || has_slept(table, row) ? "<not counted>" : NULL;
}

/* Without aggregation, perf adds the PMU to a name that does not say it. */
static char *event_words(const struct table *table, const char *name)
{
    struct span rest = span_of(name);
    struct event_code code = {0};
    bool names_pmu = grouping_has(table->grouping, "cpu") &&
                     event_generic_encode(span_take(&rest, ':'), &code) &&
                     code.type == PERF_TYPE_SOFTWARE;
    return g_strconcat(name, names_pmu ? " [software]" : NULL, NULL);
}

static double spread_percent(const struct writer *writer, const struct measure *measure,
                             const struct row *row)
{
    double error = measure_spread(measure, writer->table, row).mean_error;
    return writer->runs < 2 ? NAN : isnan(error) ? 0 : 100 * error;
}

static void write_event(struct writer *writer, const struct row *row, const struct measure *event)
{
    if (event->kind != OF_EVENT)
        return;
    const struct cell *cell = &row->sums.cells[event->index];
    if (writer->style->hides_zeros && cell->value == 0)
        return;
    fill_leads(writer, row);
    g_autofree char *name = event_words(writer->table, event->name);
    struct perf_line line = writer->shape;
    if (line.cpus >= 0 && cell->status != STATUS_NOT_SUPPORTED)
        line.cpus = number_in(row, writer->cpus_field);
    line.event = name;
    line.absence = absence_of(writer->table, row, event->index);
    line.is_clock = event->unit == UNIT_NANOSECONDS;
    line.value = (double)cell->value / (line.is_clock ? 1e6 : 1);
    line.spread = spread_percent(writer, event, row);
    line.enabled_ns = cell->enabled_ns;
    line.running_ns = cell->running_ns;
    line.metric =
        line.absence ? (struct perf_metric){NAN, .unit = ""}
                     : perf_metric_of(writer->ratios, event->index, &row->sums, writer->elapsed_ns);
    perf_line_write(writer->output, &line, writer->style);
}

/* By CPU and by thread, perf goes event by event; otherwise, row by row. */
static void write_rows(struct writer *writer, struct row *const *rows, size_t count)
{
    const GArray *measures = writer->report->measures;
    bool by_event = grouping_has(writer->table->grouping, "cpu") || writer->tid_field >= 0;
    if (writer->is_timed && writer->style->form == PERF_TEXT &&
        writer->style->intervals_written++ % INTERVALS_UNDER_TITLES == 0)
        perf_line_write_titles(writer->output, &writer->shape);
    for (size_t i = 0; i < count * measures->len; i++)
        write_event(
            writer, rows[by_event ? i % count : i / measures->len],
            &g_array_index(measures, struct measure, by_event ? i / count : i % measures->len));
}

static int compare_intervals(gconstpointer left, gconstpointer right, gpointer field)
{
    return COMPARE(number_in(*(struct row *const *)left, *(int *)field),
                   number_in(*(struct row *const *)right, *(int *)field));
}

static void write_intervals(struct writer *writer)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_copy(writer->table->rows, NULL, NULL);
    g_ptr_array_set_size(rows, (gint)writer->report->row_count);
    g_ptr_array_sort_with_data(rows, compare_intervals, &writer->interval_field);
    for (guint first = 0, end = 0; first < rows->len; first = end) {
        while (end < rows->len && compare_intervals(&rows->pdata[first], &rows->pdata[end],
                                                    &writer->interval_field) == 0)
            end++;
        write_rows(writer, (struct row *const *)rows->pdata + first, end - first);
    }
}

/* The command, if the records are of one run. */
static char *subject_of(const struct dataset *dataset)
{
    g_autoptr(json_t) runs = dataset_facts(dataset, LINE_RUN, 0);
    const json_t *first = json_array_get(runs, 0);
    const json_t *arguments = json_object_get(first, "args");
    bool is_one_run = json_array_size(arguments) > 0;
    for (guint i = 0; is_one_run && i < dataset->programs->len; i++)
        is_one_run = ((struct program *)dataset->programs->pdata[i])->run == fact_id(first, "run");
    guint count = dataset->processes->len;
    if (!is_one_run)
        return g_strdup_printf("%u process%s", count, count == 1 ? "" : "es");
    GString *command = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(arguments); i++)
        g_string_append_printf(command, "%s%s", i ? " " : "",
                               span_of(json_string_value(json_array_get(arguments, i))).start);
    return g_string_free(command, FALSE);
}

static void write_heading(const struct writer *writer)
{
    g_autofree char *subject = writer->style->subject ? g_strdup(writer->style->subject)
                                                      : subject_of(writer->table->dataset);
    g_autofree char *safe = printable(subject);
    fprintf(writer->output, "\n Performance counter stats for '%s'", safe);
    if (writer->runs > 1)
        fprintf(writer->output, " (%zu runs)", writer->runs);
    fputs(":\n\n", writer->output);
}

static void write_times(const struct writer *writer)
{
    const struct row *total = &writer->table->total;
    double seconds = writer->elapsed_ns / 1e9;
    if (writer->table->repeat_count > 1) {
        double percent =
            spread_percent(writer, measures_find(writer->report->measures, "wall_ns"), total);
        double error = seconds * percent / 100;
        int decimals = error > 0 ? 2 + MAX((int)ceil(-log10(error)), 0) : 9;
        fprintf(writer->output, "\n %17.*f +- %.*f seconds time elapsed  ( +-%6.2f%% )\n\n",
                decimals, seconds, decimals, error, percent);
        return;
    }
    fprintf(writer->output, "\n %17.9f seconds time elapsed\n\n", seconds);
    const uint64_t *usage = total->sums.usage.fields;
    if (usage[USAGE_USER_US] != RECORD_UNKNOWN && usage[USAGE_SYSTEM_US] != RECORD_UNKNOWN)
        fprintf(writer->output, " %17.9f seconds user\n %17.9f seconds sys\n\n\n",
                (double)usage[USAGE_USER_US] / 1e6, (double)usage[USAGE_SYSTEM_US] / 1e6);
}

/* Like perf, this takes the last interval for a whole one. */
static double elapsed_ns_of(const struct writer *writer)
{
    const struct table *table = writer->table;
    for (guint i = 0; writer->is_timed && i < table->dataset->programs->len; i++) {
        const struct program *program = table->dataset->programs->pdata[i];
        if (program->interval_ms)
            return program->interval_ms * 1e6;
    }
    return (double)table->total.sums.wall_us * 1000 * (double)table->repeat_count /
           (double)MAX(writer->runs, table->repeat_count);
}

void perf_write(FILE *output, const struct report *report, struct perf_style *style)
{
    const struct table *table = report->table;
    g_autofree struct perf_ratios *ratios = perf_ratios_of(table);
    struct writer writer = {output,
                            report,
                            table,
                            style,
                            style->runs ? style->runs : table->repeat_count,
                            find_field(table, "interval"),
                            find_field(table, "tid"),
                            find_field(table, "cpus"),
                            .ratios = ratios};
    writer.is_timed = style->moment_us || writer.interval_field >= 0;
    writer.elapsed_ns = elapsed_ns_of(&writer);
    choose_leads(&writer);
    bool is_framed = style->form == PERF_TEXT && !writer.is_timed;
    if (is_framed)
        write_heading(&writer);
    write_intervals(&writer);
    if (is_framed)
        write_times(&writer);
}

static gboolean write_form(FILE *output, const struct report *report, enum perf_form form,
                           GError **error)
{
    if (report->table->of_samples)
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
