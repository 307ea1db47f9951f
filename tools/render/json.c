#include "render/json.h"

#include "render/format.h"
#include "render/words.h"

#include <math.h>

enum { REPORT_VERSION = 1 };

json_t *json_of_value(double value, enum unit unit)
{
    if (!isfinite(value))
        return json_null();
    bool counts = unit != UNIT_RATIO && unit != UNIT_FRACTION && fabs(value) < 0x1p63;
    return counts ? json_integer(llround(value)) : json_real(value);
}

static json_t *json_of_key_value(const struct key_field *field, const struct key_value *value)
{
    if (value->kind == VALUE_NUMBER)
        return json_integer(value->number);
    if (value->kind == VALUE_SECONDS)
        return json_real((double)value->number / 1e6);
    g_autofree char *words = value->kind == VALUE_NULL ? NULL : words_for_key(field, value);
    return words ? json_string(words) : json_null();
}

json_t *json_of_key(const struct table *table, const struct key_value *key)
{
    json_t *object = json_object();
    for (size_t i = 0; i < table->field_count; i++)
        json_object_set_new(object, table->fields[i].name,
                            json_of_key_value(&table->fields[i], &key[i]));
    return object;
}

static json_t *json_of_spread(struct spread spread)
{
    return json_pack("{s:I, s:o, s:o}", "repeats", (json_int_t)spread.count, "deviation",
                     json_of_value(spread.deviation, UNIT_RATIO), "mean_error",
                     json_of_value(spread.mean_error, UNIT_FRACTION));
}

static json_t *json_of_event(const struct table *table, const struct measure *measure,
                             const struct row *row)
{
    const struct cell *cell = &row->sums.cells[measure->index];
    bool has_value = status_has_value(cell->status);
    json_t *event = json_pack("{s:s, s:o}", "status", record_status_names[cell->status], "value",
                              has_value ? json_integer((json_int_t)cell->value) : json_null());
    if (has_value && cell->missing)
        json_object_set_new(event, "missing", json_integer(cell->missing));
    if (cell->status == STATUS_SCALED)
        json_object_set_new(
            event, "running_share",
            json_of_value((double)cell->running_ns / (double)cell->enabled_ns, UNIT_FRACTION));
    if (has_value && table->repeat_count > 1)
        json_object_set_new(event, "spread", json_of_spread(measure_spread(measure, table, row)));
    return event;
}

static json_t *json_of_processes(size_t total, size_t incomplete)
{
    return json_pack("{s:I, s:I}", "total", (json_int_t)total, "incomplete",
                     (json_int_t)incomplete);
}

json_t *json_of_row(const struct report *report, const struct row *row)
{
    json_t *events = json_object(), *usage = json_object(), *metrics = json_object();
    json_t *object =
        json_pack("{s:o, s:o, s:o, s:o, s:o}", "key",
                  row->key ? json_of_key(report->table, row->key) : json_object(), "processes",
                  json_of_processes(row->sums.processes, row->sums.incomplete), "events", events,
                  "usage", usage, "metrics", metrics);
    for (guint i = 0; i < report->measures->len; i++) {
        const struct measure *measure = &g_array_index(report->measures, struct measure, i);
        double value = measure_value(measure, &row->sums);
        if (measure->kind == OF_EVENT)
            json_object_set_new(events, measure->name, json_of_event(report->table, measure, row));
        else if (measure->kind != OF_PROCESSES && !(measure->kind == OF_METRIC && isnan(value)))
            json_object_set_new(measure->kind == OF_METRIC    ? metrics
                                : measure->kind == OF_SAMPLES ? object
                                                              : usage,
                                measure->name, json_of_value(value, measure->unit));
    }
    return object;
}

json_t *json_of_notes(const struct report *report)
{
    json_t *notes = json_array();
    for (guint i = 0; i < report->notes->len; i++) {
        const struct note *note = &g_array_index(report->notes, struct note, i);
        json_array_append_new(notes, json_pack("{s:s, s:b, s:s}", "kind", note->kind, "gap",
                                               note->is_gap, "text", note->text));
    }
    return notes;
}

static json_t *json_of_balance(const struct balance *balance)
{
    enum unit unit = balance->measure ? balance->measure->unit : UNIT_COUNT;
    return json_pack("{s:o, s:o, s:o, s:o}", "minimum", json_of_value(balance->least, unit), "mean",
                     json_of_value(balance->mean, UNIT_RATIO), "maximum",
                     json_of_value(balance->most, unit), "imbalance",
                     json_of_value(balance->imbalance, UNIT_FRACTION));
}

static json_t *json_of_balances(const GArray *of_measures)
{
    json_t *balances = json_object();
    for (guint i = 0; i < of_measures->len; i++) {
        const struct balance *balance = &g_array_index(of_measures, struct balance, i);
        json_object_set_new(balances, balance->measure->name, json_of_balance(balance));
    }
    return balances;
}

static json_t *json_of_key_part(const struct table *table, const struct key_value *key,
                                const bool *is_wanted)
{
    json_t *object = json_of_key(table, key);
    for (size_t i = 0; i < table->field_count; i++)
        if (!is_wanted[i])
            json_object_del(object, table->fields[i].name);
    return object;
}

static json_t *json_with_busiest(const struct report *report, const struct balance *balance)
{
    json_t *object = json_of_balance(balance);
    json_object_set_new(object, "members", json_integer((json_int_t)balance->members));
    json_object_set_new(
        object, "busiest",
        json_of_key_part(report->table, balance->busiest, report->balances.names_member));
    return object;
}

static json_t *json_without_waiting(const struct report *report, const struct balance_group *group)
{
    json_t *object = json_with_busiest(report, &group->without_waiting);
    json_object_set_new(object, "waiting_share", json_real(group->waiting_share));
    return object;
}

static json_t *json_of_group(const struct report *report, const struct balance_group *group)
{
    json_t *object =
        json_pack("{s:o, s:s, s:s}", "key",
                  json_of_key_part(report->table, group->key, report->balances.names_group),
                  "across", report->balances.across, "measure", group->of_cost.measure->name);
    json_object_update_new(object, json_with_busiest(report, &group->of_cost));
    if (group->without_waiting.members > 0)
        json_object_set_new(object, "without_waiting", json_without_waiting(report, group));
    return object;
}

/* How each kind of figure in a row was made of the repeats' own. */
static json_t *json_of_combining(const struct table *table)
{
    const char *counts = table->repeat_count > 1 ? "mean" : "sum";
    const char *totals = table->has_totals ? "sum" : NULL;
    return json_pack("{s:s, s:s, s:s, s:s, s:s, s:s, s:s*, s:s*}", "events", counts, "usage",
                     counts, "peak_rss_bytes", "maximum", "processes", "sum", "samples", "sum",
                     "weight", "sum", "total_samples", totals, "total_weight", totals);
}

void json_write_new(FILE *output, json_t *value)
{
    json_dumpf(value, output, JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(12));
    json_decref(value);
}

static void write_member(FILE *output, const char *key, json_t *value)
{
    fprintf(output, " \"%s\": ", key);
    json_write_new(output, value);
    fputs(",\n", output);
}

static void write_balances(FILE *output, const struct report *report)
{
    const struct balances *balances = &report->balances;
    if (balances->of_measures->len > 0)
        write_member(output, "balance", json_of_balances(balances->of_measures));
    if (balances->whole.without_waiting.members > 0)
        write_member(output, "balance_without_waiting",
                     json_without_waiting(report, &balances->whole));
    for (guint i = 0; i < balances->groups->len; i++) {
        fputs(i == 0 ? " \"balances\": [\n  " : ",\n  ", output);
        json_write_new(output, json_of_group(report, &g_array_index(balances->groups,
                                                                    struct balance_group, i)));
    }
    if (balances->groups->len > 0)
        fputs("],\n", output);
}

/* Row by row: a tree of a million would take gigabytes. */
static gboolean write_json(FILE *output, const struct report *report, GError **error)
{
    (void)error;
    const struct table *table = report->table;
    fprintf(output, "{\"version\": %d,\n", REPORT_VERSION);
    write_member(output, "processes",
                 json_of_processes(table->dataset->processes->len,
                                   dataset_count_incomplete(table->dataset)));
    write_member(output, "repeats", json_integer((json_int_t)table->repeat_count));
    write_member(output, "over_repeats", json_of_combining(table));
    write_member(output, "notes", json_of_notes(report));
    if (!isnan(report->unattributed_share))
        write_member(output, "unattributed_share", json_real(report->unattributed_share));
    write_balances(output, report);
    write_member(output, "total", json_of_row(report, &table->total));
    fputs(" \"rows\": [", output);
    for (size_t i = 0; i < report->row_count; i++) {
        fputs(i == 0 ? "\n  " : ",\n  ", output);
        json_write_new(output, json_of_row(report, table->rows->pdata[i]));
    }
    fputs("]}\n", output);
    return TRUE;
}

static const struct format json = {"json", .includes_notes = true, .write = write_json};
REGISTER(format, json);
