/* The kernel binds a hardware event to one core type, so a hybrid CPU needs a code for each. */
#pragma once

#include "core/events/event_name.h"

/* Adds the event's one code, or one for each core PMU that it can mean. */
void event_plan_add(struct event_plan *plan, const struct event_meaning *meaning,
                    struct event_lookup *lookup);
