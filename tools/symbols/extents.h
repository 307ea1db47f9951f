/* Ranges of addresses that may overlap: symbols, compilation units or functions. */
#pragma once

#include <glib.h>
#include <stdint.h>

struct extent {
    uint64_t start, end;
    uint64_t reach; /* the highest end of this one and those before it */
    const void *what;
    int rank; /* among those with one start, the highest wins */
};

GArray *extents_new(void);
/* Returns its argument, ready for extent_at(). */
GArray *extents_sort(GArray *extents);
/* The `what` of the innermost that holds the address, or NULL. */
const void *extent_at(const GArray *extents, uint64_t address);
