/* Where the names of events are looked up. */
#pragma once

#include "core/events/event_sysfs.h"

struct event_sources {
    struct arena *arena;
    const char *presets; /* the user's, as the setting stores them */
    const char *sysfs;   /* "/sys" */
};

/* What the names of one list share. Start from `{.sources = ...}`. */
struct event_lookup {
    const struct event_sources *sources;
    const char *builtin_presets;
    struct core_pmus cores;
    bool cores_known;
    bool used; /* sysfs, tracefs or libpfm4 was asked */
};

const char *event_lookup_presets(struct event_lookup *lookup);
