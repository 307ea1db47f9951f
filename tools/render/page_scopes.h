/* What is in each row of a table, for a reader of the page who picks one test, say. The table's
 * keys are KEY, and a row's name is its shown fields, joined by spaces. */
#pragma once

#include "table/timeline.h"

#include <stdio.h>

/* Adds KEY-names, and KEY-members: for each row, its programs. A program is its index among the
 * lifespans, or [index, cells] with the figures of its part in the row, if it has other parts.
 *
 * For each of the other keys in `views`, it adds KEY-in-VIEW as page_add_table() would, and
 * KEY-in-VIEW-groups: for each row, [total, number of rows, the costliest of them].
 *
 * Returns a new {key, fields, views}. */
json_t *page_add_scopes(FILE *output, const struct report *outer, const GPtrArray *views,
                        const struct timeline *timeline);

/* A new string: the name of the row of `outer` in which a row of a finer table lies. */
char *scope_name(const struct table *outer, const struct table *table, const struct row *row);
