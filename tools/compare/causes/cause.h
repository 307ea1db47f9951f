/* What stands under a worse change. */
#pragma once

#include "records/frame.h"

#include <stdbool.h>
#include <stddef.h>

enum { MOST_CAUSES = 5 };

/* Strings belong to the comparison, and are NULL where they are not known. */
struct cause {
    const char *symbol, *module;
    const char *line;           /* "file:number": where it gained the most */
    const char *program;        /* in which it did */
    const char *former_symbol;  /* as in struct function_work */
    const char *const *callers; /* see callers.h */
    const char *why_unknown;    /* where a function without a symbol is, and the remedy */
    /* Whether it is all of `program`. Then `symbol` has most of its samples, if any function has.
     */
    bool is_program;
    bool is_exact;                        /* from a simulation */
    double base_processes, new_processes; /* of a program, in one repeat */
    double base, new;                     /* in the change's unit, for one repeat */
    double part;                          /* of the change's rise, as a fraction */
};

/* Some of one side's work in one stack. */
struct stack_work {
    const struct frame *stack;
    double base, new; /* as in a cause; one of them is 0 */
};

struct causes {
    size_t count;
    struct cause list[MOST_CAUSES]; /* the largest gain first */
    const char *remark;             /* on what the list lacks, or NULL */
    size_t stack_count;             /* 0 unless both sides have stacks that speak for the change */
    const struct stack_work *stacks;
    bool are_echo; /* of wall time, in a row whose CPU time is worse too and has the same list */
};
