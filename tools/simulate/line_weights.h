/* What each line of each function cost, written as ordinary samples. A sample stands for all the
 * work of one line, with stacks under one chain of callers, and its address is only a number for
 * that line. */
#pragma once

#include "core/record/record_lines.h"
#include "simulate/callgrind_file.h"
#include "simulate/transcription.h"

struct line_weights;

/* Writes the program's "sampling" line. The costs' names are interned in `pool`. */
struct line_weights *line_weights_new(struct transcription *shared, struct line_owner owner,
                                      pid_t pid, struct pool *pool);
void line_weights_free(struct line_weights *weights);

void line_weights_add(struct line_weights *weights, const struct line_cost *cost);
void line_weights_add_call(struct line_weights *weights, const struct call_cost *call);
/* Those that were added since the last call, with the frames and names that are new. */
void line_weights_write(struct line_weights *weights, uint64_t time_us);
