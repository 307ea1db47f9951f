/* The ways to write a comparison. Register a `struct compare_format` with REGISTER(). */
#pragma once

#include "compare/comparison.h"
#include "render/grid.h"

struct compare_format {
    const char *name;
    void (*write)(FILE *output, const struct comparison *comparison);
    bool shows_contents;
};

DECLARE_REGISTRY(compare_format);

const struct compare_format *compare_format_find(const char *name, GError **error);

/* Some of the changes, as people see them: the key, event, base, new, change, interval, verdict. */
struct change_grid {
    struct grid grid;
    const struct comparison *comparison;
    size_t first;
    size_t fields[GROUPING_MOST_KEYS * KEY_MOST_FIELDS]; /* of the table, for the first columns */
};

void change_grid_init(struct change_grid *shown, const struct comparison *comparison, size_t first,
                      size_t end);

/* A new array of struct change: those of the shown ones whose verdict `accepts` takes. */
GArray *changes_select(const struct comparison *comparison, bool (*accepts)(enum verdict));

/* Each returns a new string. */
/* "Failed: 1 worse, 39 same" */
char *comparison_headline(const struct comparison *comparison);
/* "geometric mean: page-faults +0.1%, cpu_ns +4.7%"; NULL if nothing has one. */
char *comparison_means(const struct comparison *comparison);
/* What was judged, against which thresholds, and from how many runs. */
char *comparison_method(const struct comparison *comparison);
/* "+5.02%"; "" for NAN. */
char *words_for_change(double fraction);
