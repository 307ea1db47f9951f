#include "analysis/attribution.h"

#include "analysis/report.h"

static void add_cpu_time(const struct slice *slice, void *sum)
{
    const uint64_t *fields = slice->usage->fields;
    if (fields[USAGE_USER_US] != RECORD_UNKNOWN && fields[USAGE_SYSTEM_US] != RECORD_UNKNOWN)
        *(uint64_t *)sum += fields[USAGE_USER_US] + fields[USAGE_SYSTEM_US];
}

static uint64_t usage_field(const json_t *run, enum usage_field field)
{
    const json_t *usage = json_object_get(run, "usage");
    return (uint64_t)MAX(json_integer_value(json_object_get(usage, record_usage_names[field])), 0);
}

/* The last that is known of it; `has_ended` says whether that was its end. */
static uint64_t last_seen_us(const struct process *process, bool *has_ended)
{
    const struct program *last = process->programs[process->program_count - 1];
    *has_ended = last->end && last->end->reason != REASON_EXEC;
    return last->reading_count ? last->readings[last->reading_count - 1]->time_us : last->time_us;
}

static bool outlives_parent(const struct process *process)
{
    bool has_ended;
    uint64_t own_us = last_seen_us(process, &has_ended);
    return last_seen_us(process->parent, &has_ended) < own_us && has_ended;
}

/* By process: whether it or an ancestor outlived its parent, and so is not in the tree's time. */
static bool *find_orphans(const GArray *processes)
{
    const struct process *first = (const struct process *)processes->data;
    bool *orphans = g_new0(bool, processes->len + 1);
    g_autofree bool *known = g_new0(bool, processes->len + 1);
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    for (guint i = 0; i < processes->len; i++) {
        for (const struct process *up = first + i; up && !known[up - first]; up = up->parent)
            g_ptr_array_add(waiting, (gpointer)up);
        while (waiting->len > 0) {
            const struct process *process = g_ptr_array_steal_index(waiting, waiting->len - 1);
            known[process - first] = true;
            orphans[process - first] =
                process->parent && (orphans[process->parent - first] || outlives_parent(process));
        }
    }
    return orphans;
}

bool attribution_measure(const struct dataset *dataset, struct attribution *attribution)
{
    *attribution = (struct attribution){0};
    g_autoptr(json_t) runs = dataset_facts(dataset, LINE_RUN, 0);
    g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const json_t *run = json_array_get(runs, i);
        if (dataset->run && fact_id(run, "run") != dataset->run)
            continue;
        g_hash_table_add(ids, GSIZE_TO_POINTER(fact_id(run, "run")));
        attribution->tree_us += usage_field(run, USAGE_USER_US) + usage_field(run, USAGE_SYSTEM_US);
    }
    if (attribution->tree_us == 0)
        return false;
    g_autofree bool *orphans = find_orphans(dataset->processes);
    for (guint i = 0; i < dataset->programs->len; i++) {
        const struct program *program = dataset->programs->pdata[i];
        if (g_hash_table_contains(ids, GSIZE_TO_POINTER(program->run)) &&
            !orphans[program->process - (const struct process *)dataset->processes->data])
            slices_each(program, SPLIT_NONE, add_cpu_time, &attribution->recorded_us);
    }
    return true;
}

double attribution_missing_share(const struct attribution *attribution)
{
    return MAX(0, 1 - (double)attribution->recorded_us / (double)attribution->tree_us);
}

/* No gap in itself: the kernel's work of ending a process comes after its last reading. */
static void inspect(struct report *report)
{
    struct attribution attribution;
    if (attribution_measure(report->table->dataset, &attribution))
        report_add_note(report, "unattributed", false,
                        "unattributed: %.1f%% of the command's %.1f ms of CPU time",
                        100 * attribution_missing_share(&attribution),
                        (double)attribution.tree_us / 1000);
}

static const struct inspection unattributed = {inspect};
REGISTER(inspection, unattributed);
