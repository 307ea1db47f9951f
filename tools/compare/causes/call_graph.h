/* The calls of one row on both sides, from simulated records without stacks. A call's weight holds
 * all that it led to, so the callee's own gain is taken to have come through the calls that gained.
 * That fails where it took work over from the functions that it calls. */
#pragma once

#include "symbols/sample_lines.h"

struct program_work;

struct call_graph *call_graph_new(struct pool *pool);
void call_graph_free(struct call_graph *graph);

/* `gain` is the call's weight in one repeat; negative in BASE. */
void call_graph_add(struct call_graph *graph, const struct recorded_call *call,
                    const struct program_work *program, double gain);

/* Takes the sets of one function's names on both sides, and of the programs in which it ran.
 * Appends its callers, the innermost first and up to `main`, for as long as all the other calls
 * together gained less than `most_doubt`. The names last as long as the graph's pool. */
void call_graph_climb(const struct call_graph *graph, GHashTable *names, GHashTable *programs,
                      double most_doubt, GPtrArray *callers);
