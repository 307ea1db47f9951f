/* Tracepoints, as tracefs lists them. */
#pragma once

#include "core/events/event_plan.h"

/* Adds the path of tracefs's events folder, with a final slash. */
enum event_problem event_find_tracepoints(const char *sysfs, struct text *folder);

/* "system:name". */
enum event_problem event_tracepoint_encode(const char *sysfs, struct span name,
                                           struct event_code *code);

/* Visits each "system:name" that matches a pattern like "sched:*". */
void event_tracepoint_each(const char *sysfs, struct span pattern,
                           void (*visit)(const char *name, void *context), void *context);
