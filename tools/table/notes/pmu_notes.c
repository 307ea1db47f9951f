/* Hardware counts that are not what they seem. */
#include "records/numbers.h"
#include "table/report.h"

static void note_one_core_type(struct report *report, const char *name)
{
    const GPtrArray *programs = report->table->dataset->programs;
    double running_ns = 0, enabled_ns = 0;
    bool is_bound = false;
    for (guint i = 0; i < programs->len; i++) {
        const struct program *program = programs->pdata[i];
        const struct event *event = program->events;
        while (event->name && !(event->one_core_type && event->name == name))
            event++;
        for (size_t j = 0; event->name && program->end && program->end->events[j]; j++) {
            struct count count = reading_count(program->end, j);
            if (count.event != name || count.value == RECORD_UNKNOWN)
                continue;
            is_bound = true;
            running_ns += (double)count.running_ns;
            enabled_ns += (double)MAX(count.enabled_ns, count.running_ns);
        }
    }
    if (is_bound)
        report_add_note(report, "core_type", false,
                        "%s covers only one type of core: it was counted %.1f%% of the time, and "
                        "is not scaled",
                        name, enabled_ns > 0 ? 100 * running_ns / enabled_ns : 0);
}

/* A hypervisor lets a forbidden event open. Even the shortest program has some of these three. */
static void note_filtered(struct report *report, const char *name, const struct cell *cell)
{
    if (!status_has_value(cell->status) || cell->value > 0 || cell->running_ns == 0)
        return;
    static const char *const certain[] = {"cycles",         "cycles:u", "instructions",
                                          "instructions:u", "branches", "branches:u"};
    for (size_t i = 0; i < G_N_ELEMENTS(certain); i++)
        if (event_names_agree(certain[i], name))
            report_add_note(report, "event", true,
                            "%s ran and read 0, so a hypervisor may filter it; "
                            "`pretally doctor` tests the PMU",
                            name);
}

static void inspect(struct report *report)
{
    const struct table *table = report->table;
    for (guint i = 0; grouping_has_counts(table->grouping) && i < table->events->len; i++) {
        note_one_core_type(report, table->events->pdata[i]);
        note_filtered(report, table->events->pdata[i], &table->total.sums.cells[i]);
    }
}

static const struct inspection pmu_notes = {inspect};
REGISTER(inspection, pmu_notes);
