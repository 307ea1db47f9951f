#include "table/metrics.h"

#include "core/config/settings.h"
#include "records/runs.h"
#include "support/messages.h"
#include "table/built_in_metrics.h"
#include "table/expression.h"

#include <math.h>

/* A formula whose names have all been found. */
struct binding {
    struct expression expression;
    struct measure *inputs;
};

struct metric {
    char *name;
    char *unknown_input;
    GArray *bindings;
    bool is_built_in;
};

static void clear_binding(gpointer data)
{
    struct binding *binding = data;
    expression_clear(&binding->expression);
    g_free(binding->inputs);
}

static void free_metric(gpointer data)
{
    struct metric *metric = data;
    g_array_unref(metric->bindings);
    g_free(metric->unknown_input);
    g_free(metric->name);
    g_free(metric);
}

/* Clocks and resource usage are the same at every level, and a name may bring its own. */
static const struct measure *find_input(const GArray *measures, const char *name, const char *level)
{
    g_autofree char *at_level = g_strconcat(name, level, NULL);
    for (guint i = 0; i < measures->len; i++) {
        const struct measure *measure = &g_array_index(measures, struct measure, i);
        if (measure->kind == OF_EVENT && event_names_agree(measure->name, at_level))
            return measure;
    }
    const struct measure *found = measures_find(measures, name);
    bool has_no_level = found && (found->kind != OF_EVENT || found->unit == UNIT_NANOSECONDS ||
                                  strchr(name, ':') || strchr(name, '/'));
    return has_no_level ? found : NULL;
}

/* User-space instructions are never divided by all cycles: a formula is bound for each level. */
static void bind(struct metric *metric, const char *formula, const GArray *measures)
{
    static const char *const levels[] = {"", ":u", ":k", SIMULATED_SUFFIX};
    for (size_t level = 0; level < G_N_ELEMENTS(levels); level++) {
        struct binding binding = {0};
        if (!expression_parse(&binding.expression, formula, NULL))
            return;
        GPtrArray *names = binding.expression.names;
        binding.inputs = g_new(struct measure, names->len);
        guint found = 0;
        for (const struct measure *input;
             found < names->len &&
             (input = find_input(measures, names->pdata[found], levels[level]));)
            binding.inputs[found++] = *input;
        if (found < names->len && !metric->unknown_input)
            metric->unknown_input = g_strdup(names->pdata[found]);
        if (found == names->len)
            g_array_append_val(metric->bindings, binding);
        else
            clear_binding(&binding);
    }
}

static struct metric *add_metric(GPtrArray *metrics, const char *name)
{
    struct metric *metric = g_new0(struct metric, 1);
    metric->name = g_strdup(name);
    metric->bindings = g_array_new(FALSE, FALSE, sizeof(struct binding));
    g_array_set_clear_func(metric->bindings, clear_binding);
    g_ptr_array_add(metrics, metric);
    return metric;
}

/* Keeps the order in which names first came. */
static void define_all(json_t *formulas, const char *definitions)
{
    struct span name, formula;
    for (struct span rest = span_of(definitions); settings_table_next(&rest, &name, &formula);) {
        g_autofree char *key = g_utf8_make_valid(name.start, (gssize)name.length);
        json_object_set_new(formulas, key, json_stringn(formula.start, formula.length));
    }
}

gboolean metrics_check(const char *definitions, GError **error)
{
    struct span name, formula;
    for (struct span rest = span_of(definitions); settings_table_next(&rest, &name, &formula);) {
        g_autofree char *text = g_strndup(formula.start, formula.length);
        struct expression expression;
        if (!expression_parse(&expression, text, error)) {
            g_prefix_error(error, "the metric '%.*s' under [metrics]: ", (int)name.length,
                           name.start);
            return FALSE;
        }
        expression_clear(&expression);
    }
    return TRUE;
}

/* Less than 1 only for an event that some types of core lack, since that is never scaled. */
static double share_covered(const struct cell *cell)
{
    return cell->status == STATUS_COUNTED && cell->running_ns < cell->enabled_ns
               ? (double)cell->running_ns / (double)cell->enabled_ns
               : 1;
}

/* A user's formula may mean to set one type of core against another. */
static double evaluate(const struct metric *metric, const struct binding *binding,
                       const struct sums *sums)
{
    guint count = binding->expression.names->len;
    double values[count + 1];
    const struct cell *first = NULL;
    for (guint i = 0; i < count; i++) {
        values[i] = measure_value(&binding->inputs[i], sums);
        if (binding->inputs[i].kind != OF_EVENT)
            continue;
        const struct cell *cell = &sums->cells[binding->inputs[i].index];
        first = first ? first : cell;
        if (cell->missing != first->missing || cell->last_missing != first->last_missing ||
            (metric->is_built_in && fabs(share_covered(cell) / share_covered(first) - 1) > 0.01))
            return NAN;
    }
    return expression_evaluate(&binding->expression, values);
}

/* NAN if an input is absent, or if the inputs do not cover the same programs and cores. */
static double metric_value(const struct metric *metric, const struct sums *sums)
{
    double value = NAN;
    if (sums->lacks_unplaced)
        return value;
    for (guint i = 0; isnan(value) && i < metric->bindings->len; i++)
        value = evaluate(metric, &g_array_index(metric->bindings, struct binding, i), sums);
    return value;
}

GPtrArray *metrics_add(GArray *measures, const struct table *table, const char *definitions)
{
    GPtrArray *metrics = g_ptr_array_new_with_free_func(free_metric);
    if (!grouping_has_counts(table->grouping))
        return metrics;
    g_autoptr(json_t) formulas = json_object();
    for (guint i = 0; i < table->dataset->runs->len; i++)
        define_all(formulas, run_at(table->dataset, i)->metrics);
    define_all(formulas, definitions);

    for (const struct built_in_metric *known = built_in_metrics(); known->name; known++) {
        struct metric *metric = add_metric(metrics, known->name);
        metric->is_built_in = true;
        for (char *const *formula = built_in_formulas(known, table->dataset); formula && *formula;
             formula++)
            bind(metric, *formula, measures);
        struct measure measure = {OF_METRIC,   known->name,      known->title,
                                  known->unit, .metric = metric, .derive = metric_value};
        if (metric->bindings->len > 0 && !json_object_get(formulas, known->name))
            g_array_append_val(measures, measure);
    }
    const char *name;
    const json_t *formula;
    json_object_foreach(formulas, name, formula)
    {
        struct metric *metric = add_metric(metrics, name);
        bind(metric, span_of(json_string_value(formula)).start, measures);
        struct measure measure = {OF_METRIC,  metric->name,     metric->name,
                                  UNIT_RATIO, .metric = metric, .derive = metric_value};
        g_array_append_val(measures, measure);
    }
    return metrics;
}

const char *metric_unknown_input(const struct metric *metric)
{
    return metric->bindings->len == 0 ? metric->unknown_input : NULL;
}
