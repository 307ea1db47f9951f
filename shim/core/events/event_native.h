/* The CPU's own event names, from libpfm4. The library is loaded on first use: it costs 4 ms. */
#pragma once

#include "core/events/event_plan.h"

bool event_native_load(void);
/* Before glibc 2.34, only a program that has libdl can load it. */
bool event_native_lacks_libdl(void);
/* libpfm4's name for this CPU. NULL if it does not know it, or did not load. */
const char *event_native_cpu(void);

/* The name has libpfm4's masks and modifiers. `why` explains an EVENT_MISTYPED whose first part
 * is a real event, and is left alone otherwise. */
enum event_problem event_native_encode(const char *name, struct event_code *code, struct text *why);

struct native_event {
    const char *pmu;
    const char *name;
    const char *mask; /* NULL for the event itself */
    const char *description;
};

/* Visits each event of this machine's CPU, and then its masks. */
void event_native_each(void (*visit)(const struct native_event *event, void *context),
                       void *context);
