/* Lays records out in the order in which everything walks them. Ids are random, so that otherwise
 * every step of every walk over a large dataset would miss the cache. */
#pragma once

#include <glib.h>

/* Only a matter of speed: the lists may come back sorted by id, with equals in their order and the
 * objects themselves moved. Nothing else may point to them yet. */
void id_order_arrange(GPtrArray *programs, GPtrArray *readings);
