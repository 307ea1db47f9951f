/* One of Callgrind's dumps, read as a stream. It was made with --compress-pos=no: a relative line
 * that follows a call does not mean what the format's manual says. */
#pragma once

#include "support/pool.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Callgrind's own events. */
enum cost_kind {
    COST_INSTRUCTIONS,
    COST_READS,
    COST_WRITES,
    COST_FIRST_FETCH_MISSES,
    COST_FIRST_READ_MISSES,
    COST_FIRST_WRITE_MISSES,
    COST_LAST_FETCH_MISSES,
    COST_LAST_READ_MISSES,
    COST_LAST_WRITE_MISSES,
    COST_CONDITIONAL_BRANCHES,
    COST_CONDITIONAL_MISSES,
    COST_INDIRECT_BRANCHES,
    COST_INDIRECT_MISSES,
    COST_KIND_COUNT
};

/* What the code of one line did itself, without its calls. The names are interned, and valid UTF-8.
 */
struct line_cost {
    const char *object, *file;
    const char *context; /* the function, and then each caller after a quote: "parse'main" */
    uint64_t line;
    uint64_t costs[COST_KIND_COUNT];
};

/* The calls that one line made to one function, with the costs of all that they led to. */
struct call_cost {
    const char *object, *context, *callee_object, *callee_context;
    uint64_t costs[COST_KIND_COUNT];
};

/* What Callgrind calls an object or a file that it does not know. */
#define CALLGRIND_UNKNOWN "???"
enum { CALLER_SEPARATOR = '\'' };

/* Whether the program would not have loaded it: it is our library, or one of Valgrind's. */
bool object_is_ours(const char *object);

struct dump_visitor {
    /* Once, before any cost, with what caused the dump. `is_first` if the process has made none
     * before, nor its parent before the fork. Returns whether the costs are wanted. */
    bool (*begin)(const char *trigger, bool is_first, void *context);
    void (*cost)(const struct line_cost *cost, void *context);
    void (*call)(const struct call_cost *call, void *context);
    void *context;
};

/* Whether Callgrind has finished writing it. It moves the position. */
bool callgrind_file_is_whole(FILE *file);
/* From the current position. Fails on a line that it cannot read, and unless the costs add up to
 * the file's own totals. */
gboolean callgrind_file_read(FILE *file, struct pool *pool, const struct dump_visitor *visitor,
                             GError **error);
