/* A binary's DWARF: source lines and inlined calls. */
#pragma once

#include "records/code_place.h"
#include "support/pool.h"

#include <elfutils/libdwfl.h>

struct debug_data;

/* The binary need not have any. Names are interned in `pool`. */
struct debug_data *debug_data_open(Dwfl_Module *module, struct pool *pool);
void debug_data_free(struct debug_data *debug);

/* Fills in the line and the inlined calls, or else the gap; and the symbol, if there is none yet.
 */
void debug_data_find(struct debug_data *debug, uint64_t address, struct code_place *place);
