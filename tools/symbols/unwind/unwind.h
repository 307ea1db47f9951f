/* From a sample's registers and its copy of the stack to the addresses of its callers. */
#pragma once

#include "core/record/frame_table.h"
#include "core/ring/ring_event.h"
#include "symbols/unwind/frame_rule.h"

enum { MOST_UNWOUND_CALLERS = 2048 };

/* `address` lies in the instruction that is running, and `resume` is where the function goes on.
 * NULL if no code is mapped there. */
typedef const struct rule_step *rule_finder(void *context, uint64_t address, uint64_t resume);

/* The result points to `room`. */
struct callers unwind(const struct captured_stack *captured, rule_finder *find, void *context,
                      uint64_t room[MOST_UNWOUND_CALLERS]);
