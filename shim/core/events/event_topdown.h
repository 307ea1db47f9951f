/* Intel's top-down events, which the kernel opens only in a group that `slots` leads. */
#pragma once

#include "core/events/event_name.h"

#define TOPDOWN_LEADER "slots"

/* Whether it is `slots` or one of its members, on any CPU that has them. */
bool event_topdown_is_name(struct span name);
/* Whether it is a member on some core of this CPU, and `slots` is there to lead it. */
bool event_topdown_needs_leader(const char *sysfs, const struct event_meaning *meaning);
bool event_topdown_is_member(const struct event_code *code);
bool event_topdown_is_leader(const struct event_code *code);
