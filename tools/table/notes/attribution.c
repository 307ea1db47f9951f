/* How much of a command's CPU time its records account for. */
#include "records/runs.h"
#include "table/report.h"

static void add_cpu_time(const struct slice *slice, void *sum)
{
    const uint64_t *fields = slice->usage->fields;
    if (fields[USAGE_USER_US] != RECORD_UNKNOWN && fields[USAGE_SYSTEM_US] != RECORD_UNKNOWN)
        *(uint64_t *)sum += fields[USAGE_USER_US] + fields[USAGE_SYSTEM_US];
}

static const struct program *last_program(const struct process *process)
{
    return process->programs[process->program_count - 1];
}

static uint64_t last_seen_us(const struct program *program)
{
    return program->reading_count ? program->readings[program->reading_count - 1]->time_us
                                  : program->time_us;
}

static bool outlives_parent(const struct process *process)
{
    const struct program *parent = last_program(process->parent);
    bool has_ended = parent->end && parent->end->reason != REASON_EXEC;
    return has_ended && last_seen_us(parent) < last_seen_us(last_program(process));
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

static uint64_t recorded_us(const struct dataset *dataset, GHashTable *runs)
{
    g_autofree bool *orphans = find_orphans(dataset->processes);
    uint64_t sum = 0;
    for (guint i = 0; i < dataset->programs->len; i++) {
        const struct program *program = dataset->programs->pdata[i];
        if (g_hash_table_contains(runs, GSIZE_TO_POINTER(program->run)) &&
            !orphans[dataset_index_of(dataset, program->process)])
            slices_each(program, SPLIT_NONE, add_cpu_time, &sum);
    }
    return sum;
}

static bool note_refused_usage(struct report *report)
{
    const GPtrArray *programs = report->table->dataset->programs;
    size_t count = 0;
    for (guint i = 0; i < programs->len; i++)
        count += program_usage_is_refused(programs->pdata[i]);
    if (count > 0)
        report_add_note(report, "usage", false,
                        "the resource usage leaves out %zu of the programs, whose seccomp filter "
                        "refuses getrusage; their events are counted",
                        count);
    return count > 0;
}

/* No gap in itself: the kernel's work of ending a process comes after its last reading. */
static void inspect(struct report *report)
{
    const struct dataset *dataset = report->table->dataset;
    g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
    uint64_t tree_us = 0;
    for (guint i = 0; i < dataset->runs->len; i++) {
        g_hash_table_add(ids, GSIZE_TO_POINTER(run_at(dataset, i)->id));
        tree_us += run_at(dataset, i)->cpu_us;
    }
    if (note_refused_usage(report) || tree_us == 0)
        return;
    report->unattributed_share = MAX(0, 1 - (double)recorded_us(dataset, ids) / (double)tree_us);
    report_add_note(report, "unattributed", false,
                    "unattributed: %.1f%% of the command's %.1f ms of CPU time",
                    100 * report->unattributed_share, (double)tree_us / 1000);
}

static const struct inspection unattributed = {inspect};
REGISTER(inspection, unattributed);
