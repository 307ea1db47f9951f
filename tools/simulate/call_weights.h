/* What the calls from each function to each other one cost, with all that they led to. Callgrind
 * counts that in any case, while a chain of callers for each line can double its time. */
#pragma once

#include "collect/outside/record_output.h"

struct call_weights;

struct call_weights *call_weights_new(struct record_output *output, struct line_owner owner);
void call_weights_free(struct call_weights *weights);

/* The names are interned, and last as long as `weights`. */
void call_weights_add(struct call_weights *weights, const char *caller, const char *callee,
                      uint64_t weight);
/* Those that were added since the last call, with the names that are new. */
void call_weights_write(struct call_weights *weights, uint64_t time_us);
