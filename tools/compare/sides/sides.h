/* BASE and NEW, read from their paths and grouped by the same keys. */
#pragma once

#include "compare/sides/phase_work.h"
#include "suites/idle_runners.h"
#include "table/report.h"

struct sides {
    struct side_records {
        struct dataset *dataset; /* a large one may be unloaded, except after sides_open() */
        struct grouping grouping;
        struct report *report;                 /* sorted by key */
        struct phase_work *phases;             /* NULL unless it is by test */
        bool had_early_thread;                 /* see early_thread.h */
        const struct idle_runner *idle_runner; /* NULL if it has tests, or keys were given */

        const char *path;
        unsigned needs;
        size_t line_count;
        enum { SIDE_READ, SIDE_MATCHED, SIDE_UNLOADED } state;
        /* What it takes to match the other side with this one. */
        bool runs_divide, has_tests;
        GHashTable *hashed_names, *test_files;
    } base, new;
};

/* `keys` is a comma list. NULL stands for test if BASE has tests, and for exe otherwise.
 * `needs` is what to read besides what the keys need. The paths must outlast the result. */
struct sides *sides_read(const char *base, const char *new, const char *keys, unsigned needs,
                         GError **error);
void sides_free(struct sides *sides);
typedef struct sides Sides;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sides, sides_free)

/* Loads the side's dataset, in place of the other's if that is large, and prepares its keys to find
 * values until grouping_release(). */
gboolean sides_open(struct sides *sides, struct side_records *side, GError **error);

/* Refuses keys by which two runs cannot be matched. */
gboolean sides_check_keys(const char *keys, GError **error);
