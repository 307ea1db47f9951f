/* What DWARF calls a function. */
#pragma once

#include "support/pool.h"

#include <elfutils/libdw.h>

/* Of a function or an inlined call, as name_demangled() gives it; NULL if it cannot be read.
 * `known` is a direct table for the names found so far in this file. */
const char *function_name(Dwarf_Die *function, GHashTable *known, struct pool *pool);
