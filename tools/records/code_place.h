/* Where a sample fell. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A function whose code the compiler put into its caller's. It is interned, as are its strings. */
struct inlined_call {
    const char *symbol;
    const char *file; /* of the call, as is the line */
    uint64_t line;
    const struct inlined_call *inner; /* what was inlined into this one in turn, or NULL */
};

/* Strings are interned in the dataset's pool, and NULL where they are not known. The symbol is of
 * the function that was not inlined, and the line is of the innermost that was. */
struct code_place {
    const char *symbol, *file, *module;
    uint64_t line;
    const struct inlined_call *inlined; /* the outermost, or NULL */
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
