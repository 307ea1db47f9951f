/* The search that bsearch() lacks: for the last item at or before a key. */
#pragma once

#include <glib.h>

/* How many of the sorted items do not come after `key`, which is an item too. */
static inline size_t count_up_to(const void *key, const void *items, size_t count, size_t size,
                                 GCompareFunc compare)
{
    size_t first = 0;
    while (first < count) {
        size_t middle = (first + count) / 2;
        if (compare((const char *)items + middle * size, key) <= 0)
            first = middle + 1;
        else
            count = middle;
    }
    return first;
}
