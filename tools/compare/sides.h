/* BASE and NEW, read from their paths and grouped by the same keys. */
#pragma once

#include "compare/phase_work.h"
#include "table/report.h"

struct sides {
    struct side_records {
        struct dataset *dataset;
        struct grouping grouping;
        struct report *report;     /* sorted by key */
        struct phase_work *phases; /* NULL unless it is by test */
    } base, new;
};

/* `keys` is a comma list. NULL stands for test if BASE has tests, and for exe otherwise.
 * `needs` is what to read besides what the keys need. */
struct sides *sides_read(const char *base, const char *new, const char *keys, unsigned needs,
                         GError **error);
void sides_free(struct sides *sides);
typedef struct sides Sides;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sides, sides_free)

/* Refuses keys by which two runs cannot be matched. */
gboolean sides_check_keys(const char *keys, GError **error);
