#include "compare/causes/causes.h"
#include "compare/render/compare_format.h"
#include "render/json.h"

enum { COMPARISON_VERSION = 1 };

static json_t *real(double value)
{
    return json_of_value(value, UNIT_RATIO);
}

static json_t *json_of_cause(const struct cause *cause)
{
    json_t *processes = cause->is_program
                            ? json_pack("{s:o, s:o}", "base", real(cause->base_processes), "new",
                                        real(cause->new_processes))
                            : NULL;
    json_t *callers = json_array();
    for (const char *const *caller = cause->callers; caller && *caller; caller++)
        json_array_append_new(callers, json_string(*caller));
    return json_pack("{s:s?, s:s?, s:s?, s:o, s:o, s:o, s:o, s:s?, s:o*, s:s*}", "symbol",
                     cause->symbol, "module", cause->module, "line", cause->line, "callers",
                     callers, "base", real(cause->base), "new", real(cause->new), "part",
                     real(cause->part), "program", cause->program, "processes", processes,
                     "former_symbol", cause->former_symbol);
}

static json_t *with_causes(json_t *change, const struct causes *causes)
{
    if (!causes)
        return change;
    json_t *list = json_array();
    for (size_t i = 0; i < causes->count; i++)
        json_array_append_new(list, json_of_cause(&causes->list[i]));
    json_object_set_new(change, "causes", list);
    if (causes->remark)
        json_object_set_new(change, "causes_remark", json_string(causes->remark));
    return change;
}

static json_t *json_of_change(const struct comparison *comparison, const struct change *change)
{
    return json_pack("{s:o, s:s, s:s, s:s*, s:o, s:o, s:o, s:o, s:o, s:o, s:I}", "key",
                     change->key ? json_of_key(comparison->base->table, change->key) : json_null(),
                     "event", change->event, "verdict", verdict_names[change->verdict], "why",
                     change->why, "base", real(change->base), "new", real(change->new), "change",
                     real(change->fraction), "low", real(change->low), "high", real(change->high),
                     "threshold", real(change->threshold), "spikes", (json_int_t)change->spikes);
}

static json_t *json_of_means(const struct comparison *comparison)
{
    json_t *means = json_object();
    for (guint i = 0; i < comparison->gates->len; i++) {
        const struct gate *gate = &g_array_index(comparison->gates, struct gate, i);
        if (gate->is_judged)
            json_object_set_new(means, gate->base->name,
                                real(comparison_geometric_mean(comparison, gate)));
    }
    return means;
}

static json_t *json_of_summary(const struct comparison *comparison)
{
    json_t *counts = json_object(), *notes = json_array();
    for (size_t i = 0; i < VERDICT_COUNT; i++)
        json_object_set_new(counts, verdict_names[i],
                            json_integer((json_int_t)comparison->counts[i]));
    for (guint i = 0; i < comparison->notes->len; i++) {
        const struct note *note = &g_array_index(comparison->notes, struct note, i);
        json_array_append_new(notes, json_pack("{s:s, s:b, s:s}", "kind", note->kind, "warning",
                                               note->is_gap, "text", note->text));
    }
    return json_pack("{s:b, s:f, s:b, s:{s:I, s:I}, s:o, s:o, s:o}", "passed", comparison->passed,
                     "confidence", COMPARISON_CONFIDENCE, "paired",
                     comparison->method == METHOD_PAIRED, "repeats", "base",
                     (json_int_t)comparison->base->table->repeat_count, "new",
                     (json_int_t)comparison->new->table->repeat_count, "verdicts", counts,
                     "geometric_means", json_of_means(comparison), "notes", notes);
}

static void write_json(FILE *output, const struct comparison *comparison)
{
    fprintf(output, "{\"version\": %d", COMPARISON_VERSION);
    g_autoptr(json_t) summary = json_of_summary(comparison);
    const char *key;
    json_t *value;
    json_object_foreach(summary, key, value)
    {
        fprintf(output, ",\n \"%s\": ", key);
        json_write_new(output, json_incref(value));
    }
    fputs(",\n \"changes\": [", output);
    for (size_t i = 0; i < comparison->shown_count; i++) {
        fputs(i == 0 ? "\n  " : ",\n  ", output);
        const struct change *change = &g_array_index(comparison->changes, struct change, i);
        json_write_new(output, with_causes(json_of_change(comparison, change), change->causes));
    }
    fputs("]}\n", output);
}

static const struct compare_format json = {"json", .write = write_json};
REGISTER(compare_format, json);
