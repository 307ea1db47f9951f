/* What the setting `sample` names. */
#pragma once

#include "core/config/settings.h"
#include "core/events/event_plan.h"

/* "on", "off" or an event. Stacks turn sampling on. */
const char *sample_event_chosen(const struct settings *settings);
bool sampling_is_on(const struct settings *settings);

/* Fills the plan with the events to try, in order: one, or for "on" cycles and then cpu-clock. On
 * a mistake, `why` explains and the result is false. */
bool sample_event_resolve(struct event_plan *plan, const struct settings *settings,
                          struct text *why);
