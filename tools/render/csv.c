/* RFC 4180: the names and the raw numbers of the JSON report, and no row of totals. */
#include "render/format.h"
#include "render/words.h"
#include "support/messages.h"

#include <inttypes.h>
#include <math.h>

/* A spreadsheet runs what starts like a formula, quoted or not; an apostrophe makes it text. Some
 * locales split at a semicolon, where another formula could start. */
static void add_text(GString *line, const char *text)
{
    g_autofree char *safe = printable(text);
    g_autoptr(GString) field = g_string_new(safe);
    char first = safe[strspn(safe, " ")];
    if (first && strchr("=+-@", first))
        g_string_prepend_c(field, '\'');
    const char *quote = strpbrk(safe, "\",;") ? "\"" : "";
    g_string_replace(field, "\"", "\"\"", 0);
    g_string_append_printf(line, "%s%s%s,", quote, field->str, quote);
}

static void add_key(GString *line, const struct key_field *field, const struct key_value *value)
{
    g_autofree char *words = value->kind == VALUE_NULL ? g_strdup("") : words_for_key(field, value);
    add_text(line, words);
}

static void add_number(GString *line, const struct measure *measure, const struct sums *sums)
{
    double value = measure_value(measure, sums);
    bool counts = measure->unit != UNIT_RATIO && measure->unit != UNIT_FRACTION;
    if (isfinite(value) && measure->kind == OF_EVENT)
        g_string_append_printf(line, "%" PRIu64, sums->cells[measure->index].value);
    else if (isfinite(value))
        g_string_append_printf(line, counts ? "%.0f" : "%.12g", value);
    g_string_append_c(line, ',');
}

/* Why a number is absent, partial, an estimate or a mean. */
static void add_remarks(GString *line, const struct table *table, const struct sums *sums)
{
    g_autoptr(GString) remarks = g_string_new(NULL);
    bool has_counts = grouping_has_counts(table->grouping);
    if (table->repeat_count > 1)
        g_string_append_printf(remarks, "; %s of %zu repeats%s", has_counts ? "mean" : "sum",
                               table->repeat_count,
                               has_counts && table->samples ? "; samples are their sum" : "");
    if (sums->incomplete)
        g_string_append_printf(remarks, "; %" PRIu32 " incomplete", sums->incomplete);
    for (guint i = 0; i < table->events->len; i++) {
        const struct cell *cell = &sums->cells[i];
        const char *event = table->events->pdata[i];
        if (cell->status != STATUS_COUNTED)
            g_string_append_printf(remarks, "; %s: %s", event, record_status_names[cell->status]);
        if (status_has_value(cell->status) && cell->missing)
            g_string_append_printf(remarks, "; %s: %" PRIu32 " missing", event, cell->missing);
    }
    add_text(line, remarks->str + MIN(remarks->len, strlen("; ")));
}

/* Every field ends with a comma, which the last one loses here. */
static void write_line(FILE *output, GString *line)
{
    fprintf(output, "%s\r\n", g_string_truncate(line, line->len - 1)->str);
    g_string_truncate(line, 0);
}

/* A script may read columns by their places, so those that came later follow `remarks`. */
static bool is_appended(const char *column)
{
    return g_strv_contains((const char *const[]){"detail", "weighted_wall_ns", NULL}, column);
}

/* Without a row, their titles. */
static void add_columns(GString *line, const struct report *report, const struct row *row,
                        bool appended)
{
    const struct table *table = report->table;
    for (size_t i = 0; i < table->field_count; i++) {
        if (is_appended(table->fields[i].name) != appended)
            continue;
        if (row)
            add_key(line, &table->fields[i], &row->key[i]);
        else
            add_text(line, table->fields[i].name);
    }
    for (guint i = 0; i < report->measures->len; i++) {
        const struct measure *measure = &g_array_index(report->measures, struct measure, i);
        if (is_appended(measure->name) != appended)
            continue;
        if (row)
            add_number(line, measure, &row->sums);
        else
            add_text(line, measure->name);
    }
}

static gboolean write_csv(FILE *output, const struct report *report, GError **error)
{
    (void)error;
    g_autoptr(GString) line = g_string_new(NULL);
    add_columns(line, report, NULL, false);
    add_text(line, "remarks");
    add_columns(line, report, NULL, true);
    write_line(output, line);
    for (size_t r = 0; r < report->row_count; r++) {
        const struct row *row = report->table->rows->pdata[r];
        add_columns(line, report, row, false);
        add_remarks(line, report->table, &row->sums);
        add_columns(line, report, row, true);
        write_line(output, line);
    }
    return TRUE;
}

static const struct format csv = {"csv", .write = write_csv};
REGISTER(format, csv);
