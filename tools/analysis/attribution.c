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
    for (guint i = 0; attribution->tree_us && i < dataset->programs->len; i++) {
        const struct program *program = dataset->programs->pdata[i];
        if (g_hash_table_contains(ids, GSIZE_TO_POINTER(program->run)))
            slices_each(program, SPLIT_NONE, add_cpu_time, &attribution->recorded_us);
    }
    return attribution->tree_us > 0;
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
