#include "stat/perf_line.h"

#include "support/messages.h"

#include <inttypes.h>
#include <locale.h>
#include <math.h>

enum {
    VALUE_WIDTH = 18,
    SECOND_METRIC_INDENT = 49,
    CPU_INDENT = 8,
    CSV_FIELDS_BEFORE_METRIC = 5,
    EVENT_WIDTH = 32,
    METRIC_WIDTH = 38,
    TID_WIDTH = 7,
    CPUS_WIDTH = 4
};

/* A new string, as CSV has it. */
static char *lead_words(const struct perf_lead *lead)
{
    const struct key_value *value = &lead->value;
    if (lead->kind == LEAD_THREAD)
        return g_strdup_printf("%s-%" PRId64, value->text, lead->tid);
    if (value->kind == VALUE_TEXT)
        return g_strdup(value->text);
    if (value->kind == VALUE_SECONDS)
        return g_strdup_printf("%" PRId64 ".%06" PRId64 "000", value->number / G_USEC_PER_SEC,
                               value->number % G_USEC_PER_SEC);
    return g_strdup_printf("%s%" PRId64, lead->kind == LEAD_CPU ? "CPU" : "", value->number);
}

static double running_percent(const struct perf_line *line)
{
    return line->running_ns >= line->enabled_ns
               ? 100
               : 100 * (double)line->running_ns / (double)line->enabled_ns;
}

static void write_text_lead(FILE *output, const struct perf_lead *lead)
{
    g_autofree char *words =
        lead->kind == LEAD_THREAD ? g_strdup(lead->value.text) : lead_words(lead);
    g_autofree char *safe = printable(words);
    if (lead->kind == LEAD_THREAD)
        fprintf(output, "%*s-%-*" PRId64 " ", lead->width, safe, TID_WIDTH, lead->tid);
    else
        fprintf(output, "%*s ", lead->kind == LEAD_TIME ? lead->width : -lead->width, safe);
}

/* Digits are grouped as the user's locale has it, in the text alone. */
static void write_text_value(FILE *output, const struct perf_line *line, bool groups_digits)
{
    static locale_t users;
    if (!users)
        users = newlocale(LC_NUMERIC_MASK, "", NULL);
    locale_t ours = uselocale(users);
    if (line->absence)
        fprintf(output, "%*s ", VALUE_WIDTH, line->absence);
    else
        fprintf(output, groups_digits ? "%'*.*f " : "%*.*f ", VALUE_WIDTH, line->decimals,
                line->value);
    uselocale(ours);
}

static void write_text_leads(FILE *output, const struct perf_line *line)
{
    for (size_t i = 0; i < line->lead_count; i++)
        write_text_lead(output, &line->leads[i]);
    if (line->cpus >= 0)
        fprintf(output, "%*" PRId64 " ", CPUS_WIDTH, line->cpus);
}

static void write_text_metric(FILE *output, const struct perf_metric *metric)
{
    if (isnan(metric->value)) {
        fprintf(output, "%*s", METRIC_WIDTH, "");
        return;
    }
    int used = fprintf(output, " # %*.*f%s ", 8 - (int)strlen(metric->mark), metric->decimals,
                       metric->value, metric->mark);
    fprintf(output, "%-*s", METRIC_WIDTH - used, metric->unit);
}

static void write_text(FILE *output, const struct perf_line *line, bool groups_digits)
{
    write_text_leads(output, line);
    write_text_value(output, line, groups_digits);
    g_autofree char *event = printable(line->event);
    fprintf(output, "%-*s %-*s", line->unit_width, line->unit, EVENT_WIDTH, event);
    write_text_metric(output, &line->metric);
    if (!isnan(line->second_metric.value)) {
        bool by_cpu = line->lead_count && line->leads[line->lead_count - 1].kind == LEAD_CPU;
        fputc('\n', output);
        write_text_leads(output, line);
        fprintf(output, "%*s", SECOND_METRIC_INDENT + (by_cpu ? CPU_INDENT : 0), "");
        write_text_metric(output, &line->second_metric);
    }
    if (line->spread > 0)
        fprintf(output, "  ( +-%6.2f%% )", line->spread);
    if (line->running_ns < line->enabled_ns)
        fprintf(output, "  (%.2f%%)", running_percent(line));
}

/* perf quotes nothing, so a separator in a thread's name would shift every field after it. */
static void write_csv_lead(FILE *output, const struct perf_lead *lead, const char *separator)
{
    g_autofree char *words = lead_words(lead);
    g_autofree char *safe = printable(words);
    g_autoptr(GString) field = g_string_new(safe);
    g_autoptr(GString) escaped = g_string_new(NULL);
    for (const char *byte = separator; *byte; byte++)
        g_string_append_printf(escaped, "\\x%02x", (unsigned char)*byte);
    if (lead->kind == LEAD_THREAD || lead->kind == LEAD_TEXT)
        g_string_replace(field, separator, escaped->str, 0);
    fprintf(output, "%s%s", field->str, separator);
}

static void write_csv_leads(FILE *output, const struct perf_line *line, const char *separator)
{
    for (size_t i = 0; i < line->lead_count; i++)
        write_csv_lead(output, &line->leads[i], separator);
    if (line->cpus >= 0)
        fprintf(output, "%" PRId64 "%s", line->cpus, separator);
}

static void write_csv_metric(FILE *output, const struct perf_metric *metric, const char *separator)
{
    if (isnan(metric->value))
        fputs(separator, output);
    else
        fprintf(output, "%.*f%s%s", metric->decimals, metric->value, separator, metric->unit);
}

static void write_csv(FILE *output, const struct perf_line *line, const char *separator)
{
    write_csv_leads(output, line, separator);
    if (line->absence)
        fputs(line->absence, output);
    else
        fprintf(output, "%.*f", line->decimals, line->value);
    g_autofree char *event = printable(line->event);
    fprintf(output, "%s%s%s%s%s", separator, line->unit, separator, event, separator);
    if (!isnan(line->spread))
        fprintf(output, "%.2f%%%s", line->spread, separator);
    fprintf(output, "%" PRIu64 "%s%.2f%s", line->running_ns, separator,
            floor(running_percent(line)), separator);
    write_csv_metric(output, &line->metric, separator);
    if (isnan(line->second_metric.value))
        return;
    fputc('\n', output);
    write_csv_leads(output, line, separator);
    /* perf leaves no field for the spread here. */
    for (int i = 0; i < CSV_FIELDS_BEFORE_METRIC; i++)
        fputs(separator, output);
    write_csv_metric(output, &line->second_metric, separator);
}

static void write_json_string(FILE *output, const char *key, const char *value)
{
    g_autoptr(json_t) string = json_string(value);
    fprintf(output, "\"%s\" : ", key);
    json_dumpf(string, output, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    fputs(", ", output);
}

static void write_json_lead(FILE *output, const struct perf_lead *lead)
{
    g_autofree char *words = lead_words(lead);
    if (lead->kind == LEAD_THREAD || lead->value.kind == VALUE_TEXT)
        write_json_string(output, lead->name, words);
    else if (lead->kind == LEAD_CPU)
        write_json_string(output, lead->name, words + strlen("CPU"));
    else
        fprintf(output, "\"%s\" : %s, ", lead->name, words);
}

static void begin_json(FILE *output, const struct perf_line *line, bool newer)
{
    fputc('{', output);
    for (size_t i = 0; i < line->lead_count; i++)
        write_json_lead(output, &line->leads[i]);
    if (line->cpus >= 0)
        fprintf(output, "\"%s\" : %" PRId64 ", ", newer ? "counters" : "aggregate-number",
                line->cpus);
}

static void write_json_metric(FILE *output, const struct perf_metric *metric)
{
    fprintf(output, "\"metric-value\" : \"%f\", \"metric-unit\" : \"%s\"",
            isnan(metric->value) ? 0 : metric->value, metric->unit);
}

static void write_json(FILE *output, const struct perf_line *line, bool newer)
{
    begin_json(output, line, newer);
    g_autofree char *value = g_strdup_printf("%f", line->value);
    write_json_string(output, "counter-value", line->absence ? line->absence : value);
    write_json_string(output, "unit", line->unit);
    write_json_string(output, "event", line->event);
    if (!isnan(line->spread))
        fprintf(output, "\"variance\" : %.2f, ", line->spread);
    fprintf(output, "\"event-runtime\" : %" PRIu64 ", \"pcnt-running\" : %.2f", line->running_ns,
            floor(running_percent(line)));
    if (!newer || !isnan(line->metric.value)) {
        fputs(", ", output);
        write_json_metric(output, &line->metric);
    }
    if (!isnan(line->second_metric.value)) {
        fputs("}\n", output);
        begin_json(output, line, newer);
        write_json_metric(output, &line->second_metric);
    }
    fputc('}', output);
}

void perf_line_write(FILE *output, const struct perf_line *line, const struct perf_style *style)
{
    if (style->form == PERF_TEXT)
        write_text(output, line, !style->has_plain_digits);
    else if (style->form == PERF_CSV)
        write_csv(output, line, style->separator);
    else
        write_json(output, line, style->form == PERF_JSON_NEWER);
    fputc('\n', output);
}

void perf_line_write_titles(FILE *output, const struct perf_line *line)
{
    for (const struct perf_lead *lead = line->leads; lead < line->leads + line->lead_count;
         lead++) {
        if (lead->kind == LEAD_TIME)
            fprintf(output, "#%*s ", lead->width - 1, "time");
        else if (lead->kind == LEAD_THREAD)
            fprintf(output, "%*s-%-*s ", lead->width, "comm", TID_WIDTH, "pid");
        else
            fprintf(output, "%-*s ", lead->width, lead->name);
    }
    fprintf(output, "%s%*s %*s events\n", line->cpus >= 0 ? "cpus " : "", VALUE_WIDTH, "counts",
            line->unit_width, "unit");
}
