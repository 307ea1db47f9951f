/* The events that Callgrind can stand in for. A set of them is a bit for each simulated_event. */
#pragma once

#include "core/record/simulation.h"
#include "simulate/callgrind_file.h"

/* The set for a list as -e takes it, with or without ":sim". It says what it has to leave out, and
 * ends with status 2 if that is all. */
uint64_t simulated_events_choose(const char *list, const struct settings *settings);

bool simulated_events_need_caches(uint64_t events);
bool simulated_events_need_branches(uint64_t events);

uint64_t simulated_event_count(enum simulated_event event, const uint64_t costs[COST_KIND_COUNT]);
