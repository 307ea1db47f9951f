/* What simulated counts are, and what they lack. */
#include "records/runs.h"
#include "table/report.h"

static void inspect_simulation(struct report *report)
{
    g_autofree char *versions = runs_list_valgrinds(report->table->dataset->runs);
    if (versions)
        report_add_note(
            report, "simulated", false,
            "simulated by Valgrind %s: exact counts of the work outside the kernel, and "
            "no times, faults or memory",
            versions);
    if (versions && report->table->grouping->split != SPLIT_NONE)
        report_add_note(report, "simulated", false,
                        "a simulation does not tell CPUs or threads apart");
}

static const struct inspection simulation_inspection = {inspect_simulation};
REGISTER(inspection, simulation_inspection);
