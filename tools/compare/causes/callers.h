/* Through which callers a function gained. */
#pragma once

#include "compare/causes/breakdown.h"

/* `spots` are the function's, of both sides. Returns the names, innermost first and up to `main`,
 * as a list in the pool that ends with NULL; or NULL for none. Each holds most of the gain, and one
 * that recurs is named once. */
const char *const *callers_that_gained(const struct breakdown *row, const GPtrArray *spots,
                                       struct pool *pool);
