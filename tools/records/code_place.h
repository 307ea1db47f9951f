/* Where a sample fell. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { MOST_INLINED_CALLS = 128 };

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
    const char *gap;                    /* why it lacks something, where that is known: GAP_… */
    /* Not stored with the names. In the kernel, the rest is the code that it worked for. */
    const char *event;
    uint64_t in_kernel;
};

/* Generated code that no method covers. Only a binary's module is without brackets. */
#define ANONYMOUS_MODULE "[anon]"

/* Without a line. In ANONYMOUS_MODULE, the gap is the name of the runtime instead. */
#define GAP_ZSTD "zstd"             /* the debug data is compressed in a way that libelf lacks */
#define GAP_UNMATCHED "unmatched"   /* the debug file beside it is damaged, or of another build */
#define GAP_UNREADABLE "unreadable" /* libdw refuses the debug data */
#define GAP_NO_LINE "no line"       /* the compiler gave this code none */
/* With a line, but without the inlined calls. */
#define GAP_SPLIT "split"         /* they are in a .dwo or .dwp file that was not read */
#define GAP_OLD "old"             /* the names were stored without them */
#define GAP_SIMULATED "simulated" /* Callgrind does not give them */

enum { FULL_DETAIL = 3 };

/* How many of the symbol, the line and the inlined calls are known. */
static inline int place_detail(const struct code_place *place)
{
    return (place->symbol != NULL) + (place->file != NULL) + (place->file && !place->gap);
}
