/* Unwinds one running program's samples, and holds the frames that are not yet written. */
#pragma once

#include "collect/outside/record_output.h"
#include "core/ring/ring_event.h"

struct program_stacks;

/* NULL if nothing is mapped there. */
typedef const struct mapping *mapping_finder(void *program, uint64_t address);

struct program_stacks *program_stacks_new(mapping_finder *find, void *program);
void program_stacks_free(struct program_stacks *stacks);

/* Before the finder's mapping is changed or freed. */
void program_stacks_forget(struct program_stacks *stacks, const struct mapping *mapping);
/* Returns the number of the caller's frame. `pid` is the process that took the sample. */
uint32_t program_stacks_take(struct program_stacks *stacks, uint32_t pid,
                             const struct captured_stack *captured);
void program_stacks_write(struct program_stacks *stacks, struct record_output *output,
                          struct line_owner owner);
