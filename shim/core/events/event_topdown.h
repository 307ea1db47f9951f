/* Intel's top-down events, which the kernel opens only in a group that `slots` leads. */
#pragma once

#include "core/events/event_plan.h"

#define TOPDOWN_LEADER "slots"

/* Whether it is `slots` or one of its members, on any CPU that has them. */
bool event_topdown_is_name(struct span name);
/* Whether it is a member on some core of this CPU, and `slots` is there to lead it. `alias` is
 * empty unless the event was given by its name in sysfs. */
bool event_topdown_needs_leader(const char *sysfs, struct span alias,
                                const struct event_code *code);
bool event_topdown_is_member(const struct event_code *code);
bool event_topdown_is_leader(const struct event_code *code);
