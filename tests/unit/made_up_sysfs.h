/* Event lists resolved against a sysfs tree that the test makes up. */
#pragma once

#include "core/events/events.h"

/* `files` holds "path=content" lines, with paths below the PMU's folder. */
void sysfs_add_pmu(const char *tree, const char *pmu, const char *files);
void sysfs_add_tracepoint(const char *tree, const char *system, const char *name, const char *id);

struct resolved {
    struct event_plan plan;
    bool good;
    char why[1024];
};

/* The result lasts until the next call. `presets` holds "name=list" lines, or is NULL. */
const struct resolved *resolve_in(const char *tree, const char *list, const char *presets);

/* One "name type:config" for each code, between spaces, with "@pmu" and "!" for one core type. */
const char *describe_plan(const struct event_plan *plan);
