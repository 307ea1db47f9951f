/* What sysfs says of the PMUs, beyond how to open their events. */
#pragma once

#include "core/events/events.h"

#include <glib.h>

#define WITHOUT_PMU_ADVICE "to judge CPU work, use `pretally versus` or `pretally run --simulate`"

struct pmu {
    char *name, *folder;
    /* A memory controller answers on every CPU, and would be counted once for each. Such a PMU
     * lists the CPUs to open it on; for any other this is NULL. */
    char *cpumask;
};

/* A new table of struct pmu. `sysfs` is "/sys". */
GHashTable *pmus_read(const char *sysfs);
/* NULL for a type that no PMU has, such as that of the generic hardware events. */
const struct pmu *pmus_find(GHashTable *pmus, const struct event_code *code);

/* `pmu` may be NULL, here and below. */
bool pmu_is_read_on(const struct pmu *pmu, int cpu);

/* A new plan with the codes that belong on `cpu`, when the whole system is counted. */
struct event_plan *pmus_narrow_plan(GHashTable *pmus, const struct event_plan *plan, int cpu);

/* For an event such as "power/energy-pkg/": a new string with its unit, which may be empty, and
 * what one count is worth in it. */
char *pmu_read_unit(const struct pmu *pmu, const char *event, double *scale);
