/* How a caller's registers follow from a function's own, at one address. */
#pragma once

#include "core/base/text.h"

#include <dwarf.h>

/* By DWARF's numbers. */
#if defined(__x86_64__)
enum { FRAME_POINTER = 6, STACK_POINTER = 7, PROGRAM_COUNTER = 16, REGISTER_COUNT };
#else
enum { FRAME_POINTER = 29, STACK_POINTER = 31, PROGRAM_COUNTER = 32, REGISTER_COUNT };
#endif

struct registers {
    uint64_t values[REGISTER_COUNT];
};

/* A rule is a list of DWARF's operations, with one of these after each expression. */
enum {
    RULE_SETS_FRAME = 0x100, /* DWARF's CFA, which is the caller's stack pointer */
    RULE_SETS,               /* the register `operand` */
    RULE_LOADS,              /* it, from that address */
    /* One of these ends it. */
    RULE_FINDS_CALLER,
    RULE_FINDS_INTERRUPTED, /* by a signal, so that its address is no return address */
    RULE_FINDS_NOTHING,     /* in a thread's outermost function */
};

struct rule_step {
    uint64_t operation, operand, offset;
};

/* A copy of the memory that begins at `address`. */
struct stack_memory {
    uint64_t address;
    struct span bytes;
};

/* Turns the registers into the caller's. Returns the operation that ends the rule; or 0, if the
 * caller's address is not in the memory. */
uint64_t frame_rule_apply(const struct rule_step *rule, struct registers *registers,
                          const struct stack_memory *stack);
