/* Call stacks, by their functions. */
#pragma once

#include "support/pool.h"

#include <stdbool.h>

/* It is interned, as are its strings, so the innermost frame stands for its whole stack. An inlined
 * function has a frame of its own. */
struct frame {
    const struct frame *caller;  /* NULL in the outermost */
    const char *symbol, *module; /* NULL where they are not known */
};

/* The symbols of two frames that are no functions, and have no module. The first is the outermost
 * of a stack that lacks some, and the second the innermost while the kernel works. */
#define CUT_FRAME "[cut]"
#define KERNEL_FRAME "[kernel]"

const struct frame *frame_intern(struct pool *pool, const struct frame *caller, const char *symbol,
                                 const char *module);
bool frame_is_function(const struct frame *frame);
/* The symbol, or else the module in brackets. It lasts as long as the frame. */
const char *frame_name(const struct frame *frame);

bool stack_is_cut(const struct frame *stack);
/* A new string: the names from the outermost, joined by ";". One in a name becomes ":". */
char *stack_spelling(const struct frame *stack);
/* By the names, from the outermost. The two need not be of one pool. */
int stack_compare(const struct frame *left, const struct frame *right);
