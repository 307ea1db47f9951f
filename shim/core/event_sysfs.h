/* The events that the running kernel describes: PMUs with their terms, and tracepoints. */
#pragma once

#include "core/events.h"

#define PMU_FOLDER "/bus/event_source/devices/"

struct core_pmus {
    size_t count; /* more than 1 on a hybrid CPU */
    struct core_pmu {
        char name[48];
        uint32_t type;
    } pmus[CORE_PMU_LIMIT];
};

/* The PMUs that serve only some of the CPUs, by name. */
void event_find_core_pmus(struct core_pmus *found, const char *sysfs);

/* "pmu/term=1,alias/". A `name=` term is returned in `label`. `why` explains EVENT_MISTYPED. */
enum event_problem event_pmu_encode(const char *sysfs, struct span pmu, struct span terms,
                                    struct event_code *code, struct span *label, struct text *why);

/* "system:name". */
enum event_problem event_tracepoint_encode(const char *sysfs, struct span name,
                                           struct event_code *code, struct text *why);

/* Adds the path of tracefs's events folder, with a final slash. */
enum event_problem event_find_tracepoints(const char *sysfs, struct text *folder);
