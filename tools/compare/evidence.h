/* What samples of one event can tell of another. */
#pragma once

#include "compare/breakdown.h"

bool event_is_clock(const char *event);

/* A new string that says why the samples cannot tell where the measure rose, and how to get some
 * that can. NULL if they can. */
char *evidence_lacking(const struct breakdowns *all, const struct measure *measure);
