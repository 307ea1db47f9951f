/* One program's frames, named as its samples come to them. */
#pragma once

#include "records/frame.h"
#include "symbols/sample_lines.h"

struct stack_walk;

/* The place of a caller's address. It also says until when that holds. */
typedef struct code_place caller_finder(void *context, const struct sample *caller,
                                        uint64_t *until_us);

struct stack_walk *stack_walk_begin(const struct dataset *dataset, const struct program *program,
                                    enum stack_source source, caller_finder *find, void *context);
void stack_walk_end(struct stack_walk *walk);

/* The whole stack of a sample that fell at `place`. Samples must come in the order of time. */
const struct frame *stack_walk_take(struct stack_walk *walk, const struct sample *sample,
                                    const struct code_place *place);
