/* The events that the running kernel describes: PMUs, with their terms and aliases. */
#pragma once

#include "core/events/event_plan.h"

#define PMU_FOLDER "/bus/event_source/devices/"

enum { SYSFS_PATH_SIZE = 512 };

/* Returns a negative errno if the file holds no decimal number. */
int sysfs_read_number(const char *folder, const char *name, uint64_t *number);

struct core_pmus {
    size_t count; /* more than 1 on a hybrid CPU */
    struct core_pmu {
        char name[48];
        uint32_t type;
    } pmus[CORE_PMU_LIMIT];
};

/* The PMUs that serve only some of the CPUs, by name. */
void event_find_core_pmus(struct core_pmus *found, const char *sysfs);

bool event_pmu_is_core(const char *sysfs, struct span pmu);

/* "pmu/term=1,alias/". `why` explains EVENT_MISTYPED. */
enum event_problem event_pmu_encode(const char *sysfs, struct span pmu, struct span terms,
                                    struct event_code *code, struct text *why);

/* Whether a term like "period=1000" or "name=x" leaves what is counted as it is. */
bool event_term_is_passive(struct span term);

/* Visits each event that a PMU has a name for. */
void event_alias_each(const char *sysfs,
                      void (*visit)(const char *pmu, const char *alias, void *context),
                      void *context);
