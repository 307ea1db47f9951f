/* Counts, samples or both, grouped by keys: the one thing that every format renders. */
#pragma once

#include "table/rows.h"

/* Between these two, the keys can find values. table_build() calls both itself. */
gboolean grouping_prepare(struct grouping *grouping, const struct dataset *dataset, GError **error);
void grouping_release(struct grouping *grouping);

struct table *table_build(const struct dataset *dataset, struct grouping *grouping, GError **error);
void table_free(struct table *table);
typedef struct table Table;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* Sets a value for each field: the key of the slice's row. The grouping must be prepared. */
void table_find_key(const struct table *table, const struct slice *slice, struct key_value *values);

/* Works between two tables of the same keys too. Null comes last, and "C2" before "C10". */
int table_compare_keys(const struct table *table, const struct key_value *left,
                       const struct key_value *right);

/* In a table that is sorted by key. NULL if it has none. */
const struct row *table_find_row(const struct table *table, const struct key_value *key);

/* The index of the key field with this name, or -1. */
int table_find_field(const struct table *table, const char *name);
/* The index of the event with exactly this name, or -1. */
int table_find_event(const struct table *table, const char *name);
