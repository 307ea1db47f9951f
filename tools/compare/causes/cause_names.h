/* Where in the code a cause lies. Both leave its amounts to the caller. */
#pragma once

#include "compare/causes/breakdown.h"
#include "compare/causes/cause.h"

/* The function has samples in NEW. */
struct cause cause_of_function(const struct breakdown *row, const struct function_work *function,
                               const struct table *table);
struct cause cause_of_program(const struct breakdown *row, const struct program_work *program,
                              struct pool *pool);
