/* Functions' names as their languages spell them. */
#pragma once

#include "support/pool.h"

/* The demangled name, or else the same one, as code_name_intern() gives it. */
const char *name_demangled(const char *name, struct pool *pool);
