/* A binary's functions, by its symbol table. */
#pragma once

#include "symbols/extents.h"

#include <elfutils/libdwfl.h>

/* New sorted extents, each of a mangled name that lasts as long as the module. */
GArray *symbol_table_read(Dwfl_Module *module);
