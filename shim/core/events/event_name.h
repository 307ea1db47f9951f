/* What one event's name means, or what it should have been. */
#pragma once

#include "core/events/event_lookup.h"

struct event_meaning {
    struct event_code code;
    struct span pmu;   /* the one that the name chose, if any */
    struct span alias; /* a name that each core PMU may have its own code for */
    bool is_raw;       /* the same number, on whichever core */
};

/* The name must outlast the result. A mistake is added to `why`. */
struct event_meaning event_name_encode(struct event_lookup *lookup, const char *name,
                                       struct text *why);
