/* Which CPUs each PMU is to be opened on, when the whole system is counted. A memory controller's
 * answers on every CPU, and would be counted once for each. */
#pragma once

#include "core/events.h"

#include <glib.h>

/* For each PMU that names its CPUs, from its type to their list. `sysfs` is "/sys". */
GHashTable *pmu_cpus_read(const char *sysfs);

/* A new plan with the codes that belong on `cpu`. */
struct event_plan *pmu_cpus_narrow(GHashTable *pmus, const struct event_plan *plan, int cpu);
