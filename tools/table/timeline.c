#include "table/timeline.h"

#include "table/workload.h"

#include <math.h>

enum { NONE = 0 }; /* processes are numbered from 1 here; 0 is the parent of the roots too */

struct family {
    guint parent, first_child, next_sibling;
};

static guint number_of(const struct dataset *dataset, const struct process *process)
{
    return process ? dataset_index_of(dataset, process) + 1 : NONE;
}

static int compare_latest_first(gconstpointer a, gconstpointer b)
{
    const struct program *left = (*(struct process *const *)a)->programs[0];
    const struct program *right = (*(struct process *const *)b)->programs[0];
    int order = COMPARE(right->date_us, left->date_us);
    return order ? order : COMPARE(right->id, left->id);
}

static struct family *find_families(const struct dataset *dataset)
{
    g_autoptr(GPtrArray) processes = g_ptr_array_new();
    for (guint i = 0; i < dataset->processes->len; i++)
        g_ptr_array_add(processes, &g_array_index(dataset->processes, struct process, i));
    g_ptr_array_sort(processes, compare_latest_first);
    struct family *families = g_new0(struct family, processes->len + 1);
    for (guint i = 0; i < processes->len; i++) {
        const struct process *process = processes->pdata[i];
        guint own = number_of(dataset, process), parent = number_of(dataset, process->parent);
        families[own].parent = parent;
        families[own].next_sibling = families[parent].first_child;
        families[parent].first_child = own;
    }
    return families;
}

static GHashTable *find_rows(const struct table *table)
{
    GHashTable *rows = g_hash_table_new(NULL, NULL);
    int id = table_find_field(table, "id"), number = table_find_field(table, "program");
    for (guint i = 0; i < table->rows->len; i++) {
        struct row *row = table->rows->pdata[i];
        const struct process *process =
            dataset_find_process(table->dataset, g_ascii_strtoull(row->key[id].text, NULL, 16));
        /* Programs are numbered without gaps, unless lines were lost. */
        uint32_t place = (uint32_t)MIN(row->key[number].number, process->program_count - 1);
        while (place > 0 && process->programs[place]->number > row->key[number].number)
            place--;
        g_hash_table_insert(rows, process->programs[place], row);
    }
    return rows;
}

/* A program that lacks a start line has no date either. */
static bool has_date(const struct program *program)
{
    return !program->unrecorded || program->host;
}

static uint64_t first_date_us(const struct dataset *dataset)
{
    uint64_t first = RECORD_UNKNOWN;
    for (guint i = 0; i < dataset->programs->len; i++) {
        const struct program *program = dataset->programs->pdata[i];
        if (has_date(program))
            first = MIN(first, program->date_us);
    }
    return first == RECORD_UNKNOWN ? 0 : first;
}

/* Each program reads the date anew, so one can seem to start before the last has ended. */
static void add_process(struct timeline *timeline, const struct process *process, uint32_t depth,
                        GHashTable *rows)
{
    uint64_t earliest = 0;
    for (uint32_t i = 0; i < process->program_count; i++) {
        const struct program *program = process->programs[i];
        uint64_t date_us = has_date(program) ? program->date_us : timeline->date_us;
        uint64_t begin_us = MAX(date_us - timeline->date_us, earliest);
        uint64_t last_us =
            program->reading_count ? program->readings[program->reading_count - 1]->time_us : 0;
        earliest = begin_us + MAX(last_us, program->time_us) - program->time_us;
        timeline->lifespans[timeline->count++] = (struct lifespan){
            program, g_hash_table_lookup(rows, program), begin_us, earliest, .depth = depth};
    }
    timeline->length_us = MAX(timeline->length_us, earliest);
}

static void add_to_steps(struct timeline *timeline, const struct lifespan *lifespan,
                         const struct work_period *period)
{
    double step_us = (double)MAX(timeline->length_us, 1) / TIMELINE_STEPS;
    double from =
        (double)(lifespan->begin_us + period->begin_us - lifespan->program->date_us) / step_us;
    double to = fmin(from + (double)(period->end_us - period->begin_us) / step_us, TIMELINE_STEPS);
    for (size_t step = (size_t)fmin(from, TIMELINE_STEPS); (double)step < to; step++) {
        double part = fmin(to, (double)step + 1) - fmax(from, (double)step);
        timeline->working[step] += part * period->working / WORKING_FULLY;
        timeline->cpus[step] += isnan(period->cpus) ? 0 : part * period->cpus;
    }
}

struct work_walk {
    struct timeline *timeline;
    struct lifespan *lifespan;
};

static void add_period(const struct work_period *period, void *context)
{
    const struct work_walk *walk = context;
    struct lifespan *lifespan = walk->lifespan;
    double length_us = (double)(period->end_us - period->begin_us);
    lifespan->working_us += length_us * period->working / WORKING_FULLY;
    lifespan->cpu_us += length_us * period->cpus;
    lifespan->works_beside_children |= period->has_children && period->working > WORKING_FULLY / 2;
    add_to_steps(walk->timeline, lifespan, period);
}

static void add_work(struct timeline *timeline, const struct dataset *dataset)
{
    g_autoptr(Workload) workload = workload_new(dataset, false);
    timeline->most_working = workload_most_working(workload);
    for (size_t i = 0; i < timeline->count; i++)
        workload_each_period(workload, timeline->lifespans[i].program, add_period,
                             &(struct work_walk){timeline, &timeline->lifespans[i]});
}

struct timeline *timeline_build(const struct report *report)
{
    const struct dataset *dataset = report->table->dataset;
    struct timeline *timeline =
        g_malloc0(sizeof *timeline + dataset->programs->len * sizeof *timeline->lifespans);
    timeline->report = report_regroup(report, "process,host,rank");
    struct table *table = timeline->report->table;
    table->fields[table_find_field(table, "host")].shown = FIELD_IF_VARIED;
    table->fields[table_find_field(table, "rank")].shown = FIELD_IF_VARIED;
    timeline->date_us = first_date_us(dataset);
    g_autoptr(GHashTable) rows = find_rows(table);
    g_autofree struct family *families = find_families(dataset);
    /* Without recursion: a chain of forks can be as deep as the job is large. */
    uint32_t depth = 0;
    for (guint at = families[NONE].first_child; at != NONE;) {
        add_process(timeline, &g_array_index(dataset->processes, struct process, at - 1), depth,
                    rows);
        if (families[at].first_child) {
            at = families[at].first_child;
            depth++;
            continue;
        }
        for (; at != NONE && !families[at].next_sibling; depth--)
            at = families[at].parent;
        at = families[at].next_sibling;
    }
    add_work(timeline, dataset);
    return timeline;
}

void timeline_free(struct timeline *timeline)
{
    report_free(timeline->report);
    g_free(timeline);
}

uint64_t lifespan_time_us(const struct lifespan *lifespan, uint64_t time_us)
{
    uint64_t start_us = lifespan->program->time_us;
    return MIN(lifespan->begin_us + MAX(time_us, start_us) - start_us, lifespan->end_us);
}
