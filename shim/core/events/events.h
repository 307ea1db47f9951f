/* From the event names that people write to the codes that the kernel takes. */
#pragma once

#include "core/events/event_lookup.h"

/* Between the name of an event that comes again in a group, and the number of that counter. */
#define EVENT_COPY_MARK "#"

/* Fills the plan from a comma list. A bad name stays in the plan with its `problem`, and the
 * others are unharmed; the first mistake is explained in `why`, and the result is false. */
bool events_resolve(struct event_plan *plan, const char *list, const struct event_sources *sources,
                    struct text *why);

/* Takes the next name, preset or {group} from a comma list. */
struct span events_take_item(struct span *list);
