#include "table/measures.h"

#include "core/events/event_generic.h"
#include "support/statistics.h"
#include "symbols/sample_lines.h"
#include "table/repeats.h"

#include <math.h>

static const struct measure sample_measures[] = {
    {OF_SAMPLES, "samples", .title = "samples"},
    {OF_SAMPLES, "weight", "weight", .index = OWN_WEIGHT},
};

static const struct measure stack_measures[] = {
    {OF_SAMPLES, "samples", .title = "self"},
    {OF_SAMPLES, "weight", "weight", .index = OWN_WEIGHT},
    {OF_SAMPLES, "total_samples", "total", .index = TOTAL_SAMPLES},
    {OF_SAMPLES, "total_weight", "total weight", .index = TOTAL_WEIGHT},
};

static const struct measure usage_measures[] = {
    {OF_WALL, "wall_ns", "wall time", .unit = UNIT_NANOSECONDS},
    {OF_CPU_TIME, "cpu_ns", "CPU time", .unit = UNIT_NANOSECONDS},
    {OF_USAGE, "user_ns", "user time", UNIT_NANOSECONDS, .index = USAGE_USER_US},
    {OF_USAGE, "system_ns", "system time", UNIT_NANOSECONDS, .index = USAGE_SYSTEM_US},
    {OF_USAGE, "minor_faults", "minor faults", .index = USAGE_MINOR_FAULTS},
    {OF_USAGE, "major_faults", "major faults", .index = USAGE_MAJOR_FAULTS},
    {OF_USAGE, "voluntary_switches", "voluntary switches", .index = USAGE_VOLUNTARY_SWITCHES},
    {OF_USAGE, "involuntary_switches", "involuntary switches", .index = USAGE_INVOLUNTARY_SWITCHES},
    {OF_USAGE, "blocks_in", "blocks in", .index = USAGE_BLOCKS_IN},
    {OF_USAGE, "blocks_out", "blocks out", .index = USAGE_BLOCKS_OUT},
    {OF_USAGE, "peak_rss_bytes", "peak memory", UNIT_BYTES, .index = USAGE_PEAK_RSS_BYTES},
};

static const struct measure weighted_wall_measure = {OF_WEIGHTED_WALL, "weighted_wall_ns",
                                                     "weighted wall", .unit = UNIT_NANOSECONDS};

bool event_names_agree(const char *left, const char *right)
{
    size_t left_length = strcspn(left, ":"), right_length = strcspn(right, ":");
    struct event_code one = {0}, other = {0};
    return g_ascii_strcasecmp(left, right) == 0 ||
           (strcmp(left + left_length, right + right_length) == 0 &&
            event_generic_encode((struct span){left, left_length}, &one) &&
            event_generic_encode((struct span){right, right_length}, &other) &&
            one.type == other.type && one.config[0] == other.config[0]);
}

bool event_is_any_of(const char *event, const char *const *names)
{
    g_autofree char *bare = g_strdelimit(g_strndup(event, strcspn(event, ":")), "_", '-');
    for (; *names; names++)
        if (event_names_agree(*names, bare))
            return true;
    return false;
}

bool event_is_clock(const char *event)
{
    return event && event_is_any_of(event, (const char *const[]){"cpu-clock", "task-clock", NULL});
}

static bool samples_only_clocks(const struct dataset *dataset)
{
    const char *clock = NULL;
    for (guint i = 0; i < dataset->programs->len; i++) {
        struct sampling sampling = sampling_of(dataset, dataset->programs->pdata[i]);
        if (!sampling.event || sampling.why || sampling.event == clock)
            continue;
        if (!event_is_clock(sampling.event))
            return false;
        clock = sampling.event;
    }
    return clock != NULL;
}

static void add_sample_measures(GArray *measures, const struct table *table)
{
    bool is_time = samples_only_clocks(table->dataset);
    size_t count = table->has_totals ? G_N_ELEMENTS(stack_measures) : G_N_ELEMENTS(sample_measures);
    for (size_t i = 0; i < count; i++) {
        struct measure measure = (table->has_totals ? stack_measures : sample_measures)[i];
        measure.weighs_time = is_time && measure_is_weight(&measure);
        g_array_append_val(measures, measure);
    }
}

GArray *measures_of(const struct table *table)
{
    GArray *measures = g_array_new(FALSE, FALSE, sizeof(struct measure));
    const struct measure processes = {OF_PROCESSES, "processes", .title = "processes"};
    g_array_append_val(measures, processes);
    if (table->samples)
        add_sample_measures(measures, table);
    if (!grouping_has_counts(table->grouping))
        return measures;
    for (guint i = 0; i < table->events->len; i++) {
        const char *name = table->events->pdata[i];
        struct measure event = {OF_EVENT, name, name,
                                event_is_clock(name) ? UNIT_NANOSECONDS : UNIT_COUNT, .index = i};
        g_array_append_val(measures, event);
    }
    g_array_append_vals(measures, usage_measures, G_N_ELEMENTS(usage_measures));
    if (table->grouping->has_weighted_wall)
        g_array_append_val(measures, weighted_wall_measure);
    return measures;
}

const struct measure *measures_find(const GArray *measures, const char *name)
{
    const struct measure *first = (const struct measure *)measures->data;
    const struct measure *end = first + measures->len;
    for (const struct measure *measure = first; measure < end; measure++)
        if (strcmp(measure->name, name) == 0 || g_ascii_strcasecmp(measure->title, name) == 0)
            return measure;
    g_autofree char *user_only = g_strconcat(name, ":u", NULL);
    g_autofree char *simulated = g_strconcat(name, SIMULATED_SUFFIX, NULL);
    const char *spellings[] = {name, user_only, simulated};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        for (const struct measure *measure = first; measure < end; measure++)
            if (measure->kind == OF_EVENT ? event_names_agree(measure->name, spellings[i])
                                          : g_ascii_strcasecmp(measure->name, spellings[i]) == 0)
                return measure;
    return NULL;
}

const struct measure *measures_cost(const GArray *measures, const struct table *table)
{
    const struct measure *first = (const struct measure *)measures->data;
    const struct measure *cost = NULL;
    for (const struct measure *measure = first; measure < first + measures->len; measure++) {
        if (isnan(measure_value(measure, &table->total.sums)))
            continue;
        if ((measure->kind == OF_SAMPLES && measure->index == OWN_WEIGHT &&
             !grouping_has_counts(table->grouping)) ||
            (measure->kind == OF_EVENT && measure->unit == UNIT_NANOSECONDS))
            return measure;
        if (!cost && (measure->kind == OF_EVENT || measure->kind == OF_CPU_TIME))
            cost = measure;
    }
    return cost ? cost : first;
}

static double usage_value(const struct sums *sums, size_t field)
{
    bool is_known = sums->usage.fields[field] != RECORD_UNKNOWN && !sums->lacks_unplaced;
    return is_known ? (double)sums->usage.fields[field] : NAN;
}

double measure_value(const struct measure *measure, const struct sums *sums)
{
    switch (measure->kind) {
    case OF_PROCESSES:
        return sums->processes;
    case OF_SAMPLES:
        return (double)(const uint64_t[]){sums->samples, sums->weight, sums->total_samples,
                                          sums->total_weight}[measure->index];
    case OF_EVENT:
        return status_has_value(sums->cells[measure->index].status)
                   ? (double)sums->cells[measure->index].value
                   : NAN;
    case OF_WALL:
    case OF_WEIGHTED_WALL:
        if (sums->wall_us == 0 && (sums->incomplete || isnan(usage_value(sums, USAGE_USER_US))))
            return NAN;
        return measure->kind == OF_WALL ? (double)sums->wall_us * 1000
                                        : (double)sums->weighted_wall_ns;
    case OF_CPU_TIME:
        return (usage_value(sums, USAGE_USER_US) + usage_value(sums, USAGE_SYSTEM_US)) * 1000;
    case OF_USAGE:
        return usage_value(sums, measure->index) * (measure->unit == UNIT_NANOSECONDS ? 1000 : 1);
    default:
        return measure->derive(measure->metric, sums);
    }
}

double measure_in_repeat(const struct measure *measure, const struct row *row, size_t repeat)
{
    struct cell cells[row_cell_room(row)];
    struct sums sums = row_repeat(row, repeat, cells);
    bool no_work = sums.processes == 0 && measure->kind != OF_METRIC &&
                   !isnan(measure_value(measure, &row->sums));
    return no_work ? 0 : measure_value(measure, &sums);
}

size_t measure_repeats(const struct measure *measure, const struct table *table,
                       const struct row *row, double *values)
{
    size_t count = 0;
    for (size_t i = 0; i < table->repeat_count; i++) {
        values[count] = measure_in_repeat(measure, row, i);
        count += isnan(values[count]) ? 0 : 1;
    }
    return count;
}

struct spread measure_spread(const struct measure *measure, const struct table *table,
                             const struct row *row)
{
    double values[table->repeat_count];
    struct spread spread = {measure_repeats(measure, table, row, values), NAN, NAN};
    if (spread.count < 2)
        return spread;
    double mean = statistics_mean(values, spread.count);
    spread.deviation = sqrt(statistics_variance(values, spread.count));
    spread.mean_error = mean == 0 ? 0 : spread.deviation / sqrt((double)spread.count) / fabs(mean);
    return spread;
}
