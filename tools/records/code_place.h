/* Where a sample fell. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Strings are interned in the dataset's pool, and NULL where they are not known. */
struct code_place {
    const char *symbol, *file, *module;
    uint64_t line;
    /* Not stored with the names. In the kernel, the rest is the code that it worked for. */
    const char *event;
    uint64_t in_kernel;
};

/* Generated code that no method covers. Only a binary's module is without brackets. */
#define ANONYMOUS_MODULE "[anon]"

enum { FULL_DETAIL = 2 };

/* How many of the symbol and the line are known. */
static inline int place_detail(const struct code_place *place)
{
    return (place->symbol != NULL) + (place->file != NULL);
}
