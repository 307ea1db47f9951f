/* What to tell someone who wrote a name that nothing knows. */
#pragma once

#include "core/events/event_lookup.h"

/* Adds the reason where the name's form shows it. False if it does not. */
bool event_advise_on_form(struct span name, struct text *why);

/* Adds "; did you mean ...?" with the nearest event or preset. */
void event_advise_nearest(struct event_lookup *lookup, struct span name, struct text *why);
