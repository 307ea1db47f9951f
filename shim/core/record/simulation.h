/* What the shim and the tool agree on under `run --simulate`. docs/simulate.md has the design. */
#pragma once

#include "core/config/handoff.h"
#include "core/events/event_plan.h"
#include "core/record/record.h"

/* A handoff's `simulated` has one bit for each that is counted. */
enum simulated_event {
    SIMULATED_INSTRUCTIONS,
    SIMULATED_CACHE_REFERENCES,
    SIMULATED_CACHE_MISSES,
    SIMULATED_LOADS,
    SIMULATED_LOAD_MISSES,
    SIMULATED_STORES,
    SIMULATED_STORE_MISSES,
    SIMULATED_FETCH_MISSES,
    SIMULATED_BRANCHES,
    SIMULATED_BRANCH_MISSES,
    SIMULATED_EVENT_COUNT
};

extern const char simulated_event_names[SIMULATED_EVENT_COUNT][32];

/* Callgrind keeps a set of counts for each chain of callers, so long chains cost time and memory.
 */
enum { MOST_SIMULATED_CALLERS = 24 };

/* The events have names and no codes. */
void simulation_plan(struct event_plan *plan, uint64_t events);

/* A hidden folder among the records, which holds Callgrind's files while the run lasts. */
#define SIMULATION_WORKSPACE "/.pretally-simulation."
/* A link there to the tool, which starts `--tool=callgrind -- PATH ARGUMENT...` under Valgrind. */
#define SIMULATION_LAUNCHER "/pretally"
#define SIMULATION_FIRST_OPTION "--tool=callgrind"
/* Tells Valgrind what to run at an exec. The simulated program's children do not get it. */
#define VALGRIND_LAUNCHER_VARIABLE "VALGRIND_LAUNCHER"

void simulation_add_workspace(struct text *path, const struct handoff *handoff,
                              const struct settings *settings);

/* Lengthens the entry of PRETALLY_RUN by `count` bytes that mean nothing. */
void simulation_add_padding(struct text *entry, size_t count);
/* A program that copies its environment then does the same work, whatever the entry holds. */
void simulation_pad_to_usual_length(struct text *entry);
