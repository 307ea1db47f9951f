/* Every event that has a name on this machine, with what it counts. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum event_kind {
    EVENTS_PRESET,
    EVENTS_SOFTWARE,
    EVENTS_HARDWARE,
    EVENTS_CACHE,
    EVENTS_PMU,
    EVENTS_NATIVE,
    EVENTS_TRACEPOINT,
    EVENT_KIND_COUNT
};

struct catalogue_entry {
    enum event_kind kind;
    char *name;
    char *alias;       /* NULL for none */
    char *description; /* a preset's members; empty for a tracepoint */
};

/* A new array of struct catalogue_entry, in the order of the kinds. `presets` are the user's. */
GArray *catalogue_build(const char *presets, bool with_tracepoints);
