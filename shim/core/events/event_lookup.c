#include "core/events/event_lookup.h"

#include "core/events/presets.h"

const char *event_lookup_presets(struct event_lookup *lookup)
{
    if (!lookup->builtin_presets)
        lookup->builtin_presets = events_builtin_presets(lookup->sources->arena);
    return lookup->builtin_presets;
}
