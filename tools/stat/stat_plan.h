/* The flags that change events' codes and not their names: --all-user, --all-kernel, --cputype. */
#pragma once

#include "stat/stat_flags.h"

/* The core PMU that --cputype names, as an interned string, or NULL without that flag. Ends with
 * status 2 if there is no such PMU. */
const char *stat_plan_core_pmu(const char *cpu_type, const char *sysfs);

/* Keeps only that PMU's part of each event that has one for each type of core. */
void stat_plan_keep_core_type(struct event_plan *plan, const char *core_pmu);

/* Applies the flags, and perf's default for virtual machines' work. */
void stat_plan_adjust(struct event_plan *plan, const struct stat_flags *flags);
