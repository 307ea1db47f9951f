/* The results formats of tools that track benchmarks. Each row is one benchmark, and a number that
 * is absent is left out. */
#include "render/format.h"
#include "render/json.h"
#include "render/words.h"

#include <math.h>

struct exporter {
    const char *opening, *closing;
    /* Appends the row's elements: values, or for an object its members as [key, value]. */
    void (*add_row)(json_t *elements, const struct report *report, const struct row *row,
                    const char *name);
    bool is_object;
};

/* These tools refuse, or silently join, two benchmarks of one name. */
static const char *unique_name(GHashTable *taken, const struct table *table, const struct row *row)
{
    g_autoptr(GString) name = g_string_new(NULL);
    for (size_t i = 0; i < table->field_count; i++) {
        if (table->fields[i].shown == FIELD_JSON_ONLY || table->fields[i].shown == FIELD_IF_KNOWN)
            continue;
        g_autofree char *words = words_for_key(&table->fields[i], &row->key[i]);
        g_string_append_printf(name, "%s%s", name->len ? " / " : "", words);
    }
    g_autofree char *stem = g_strdup(name->len ? name->str : "total");
    g_string_assign(name, stem);
    for (gsize uses; g_hash_table_contains(taken, name->str);) {
        uses = GPOINTER_TO_SIZE(g_hash_table_lookup(taken, stem)) + 1;
        g_hash_table_insert(taken, g_strdup(stem), GSIZE_TO_POINTER(uses));
        g_string_printf(name, "%s #%zu", stem, uses);
    }
    char *unique = g_strdup(name->str);
    g_hash_table_insert(taken, unique, GSIZE_TO_POINTER(1));
    return unique;
}

static void write_element(FILE *output, const struct exporter *exporter, json_t *element)
{
    if (exporter->is_object) {
        json_write_new(output, json_incref(json_array_get(element, 0)));
        fputs(": ", output);
    }
    json_write_new(output, json_incref(exporter->is_object ? json_array_get(element, 1) : element));
}

static gboolean write_export(FILE *output, const struct report *report, struct exporter exporter)
{
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const char *separator = "\n ";
    fputs(exporter.opening, output);
    for (size_t i = 0; i < report->row_count; i++) {
        const struct row *row = report->table->rows->pdata[i];
        g_autoptr(json_t) elements = json_array();
        exporter.add_row(elements, report, row, unique_name(taken, report->table, row));
        for (size_t j = 0; j < json_array_size(elements); j++, separator = ",\n ") {
            fputs(separator, output);
            write_element(output, &exporter, json_array_get(elements, j));
        }
    }
    fprintf(output, "%s\n", exporter.closing);
    return TRUE;
}

/* Trackers raise alarms on all that they get, so they get only what was asked for. */
static bool is_tracked(const struct measure *measure, const struct row *row)
{
    return (measure->kind == OF_EVENT || measure->kind == OF_SAMPLES) &&
           !isnan(measure_value(measure, &row->sums));
}

/* Samples are the sum of the repeats, which varies more than any one of them. */
static double deviation_of(const struct measure *measure, const struct table *table,
                           const struct row *row)
{
    struct spread spread = measure_spread(measure, table, row);
    return spread.deviation * (measure->kind == OF_SAMPLES ? sqrt((double)spread.count) : 1);
}

/* As in LLVM's test-suite, exec_time is the user time in seconds. compare.py shows it by default.
 */
static void add_lit_test(json_t *tests, const struct report *report, const struct row *row,
                         const char *name)
{
    json_t *metrics = json_object();
    for (guint i = 0; i < report->measures->len; i++) {
        const struct measure *measure = &g_array_index(report->measures, struct measure, i);
        double value = measure_value(measure, &row->sums);
        if (!isfinite(value) || measure->kind == OF_PROCESSES || measure->kind == OF_WEIGHTED_WALL)
            continue;
        json_object_set_new(metrics, measure->name, json_of_value(value, measure->unit));
        if (measure->kind == OF_USAGE && measure->index == USAGE_USER_US)
            json_object_set_new(metrics, "exec_time", json_real(value / 1e9));
    }
    json_array_append_new(tests, json_pack("{s:s, s:s, s:f, s:o}", "name", name, "code",
                                           row->sums.incomplete ? "UNRESOLVED" : "PASS", "elapsed",
                                           (double)row->sums.wall_us / 1e6, "metrics", metrics));
}

static json_t *bencher_measures(const struct report *report, const struct row *row)
{
    json_t *measures = json_object();
    for (guint i = 0; i < report->measures->len; i++) {
        const struct measure *measure = &g_array_index(report->measures, struct measure, i);
        if (!is_tracked(measure, row))
            continue;
        double value = measure_value(measure, &row->sums);
        double deviation = deviation_of(measure, report->table, row);
        json_t *entry = json_pack("{s:o}", "value", json_of_value(value, measure->unit));
        if (!isnan(deviation))
            json_object_update_new(entry, json_pack("{s:f, s:f}", "lower_value",
                                                    fmax(value - deviation, 0), "upper_value",
                                                    value + deviation));
        json_object_set_new(measures, measure->name, entry);
    }
    return measures;
}

static void add_bencher_member(json_t *members, const struct report *report, const struct row *row,
                               const char *name)
{
    json_array_append_new(members, json_pack("[s, o]", name, bencher_measures(report, row)));
}

static void add_bencher_v1_member(json_t *members, const struct report *report,
                                  const struct row *row, const char *name)
{
    json_array_append_new(
        members, json_pack("[s, [{s:o}]]", name, "measures", bencher_measures(report, row)));
}

static void add_github_entries(json_t *entries, const struct report *report, const struct row *row,
                               const char *name)
{
    for (guint i = 0; i < report->measures->len; i++) {
        const struct measure *measure = &g_array_index(report->measures, struct measure, i);
        if (!is_tracked(measure, row))
            continue;
        double deviation = deviation_of(measure, report->table, row);
        g_autofree char *range = isnan(deviation) ? NULL : g_strdup_printf("± %.1f", deviation);
        json_array_append_new(
            entries, json_pack("{s:s++, s:s, s:o, s:s*}", "name", name, ": ", measure->name, "unit",
                               measure->unit == UNIT_NANOSECONDS ? "ns" : "count", "value",
                               json_of_value(measure_value(measure, &row->sums), measure->unit),
                               "range", range));
    }
}

#define EXPORT_FORMAT(object, name, ...)                                                      \
    static gboolean write_##object(FILE *output, const struct report *report, GError **error) \
    {                                                                                         \
        (void)error;                                                                          \
        return write_export(output, report, (struct exporter){__VA_ARGS__});                  \
    }                                                                                         \
    static const struct format object = {name, .write = write_##object};                      \
    REGISTER(format, object)

EXPORT_FORMAT(lit, "lit", "{\"tests\": [", "]}", add_lit_test, false);
EXPORT_FORMAT(bencher, "bencher", "{", "}", add_bencher_member, true);
EXPORT_FORMAT(bencher_v1, "bencher-v1", "{", "}", add_bencher_v1_member, true);
EXPORT_FORMAT(github, "github-benchmark", "[", "]", add_github_entries, false);
