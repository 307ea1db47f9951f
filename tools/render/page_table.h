/* A report as the page's scripts take it. */
#pragma once

#include "render/report_grid.h"
#include "table/timeline.h"

#include <stdio.h>

/* The columns that the text format would show. */
struct page_table {
    struct report_grid shown;
    GArray *fields; /* the indexes of those that are shown */
    GHashTable *unknown_reasons;
    const struct timeline *timeline; /* if its rows are in that order */
};

/* The fields before `first_field` are left out. */
void page_table_init(struct page_table *page, const struct report *report, size_t first_field);
void page_table_clear(struct page_table *page);
/* These two return a new reference. A row is a list of its keys, its values, and perhaps the reason
 * why its code is unknown. A value is a number, null, a status, or [number, mark, error of the
 * mean]. */
json_t *page_table_describe(const struct page_table *page);
json_t *page_table_cells(const struct page_table *page, const struct row *row);

/* Adds NAME, which describes the columns, and NAME-rows. */
void page_add_table(FILE *output, const char *name, const struct report *report);

/* Adds NAME, which describes the balance for each value of the report's other keys, and NAME-rows:
 * [keys, members, minimum, mean, maximum, imbalance, busiest, waiting share, imbalance without the
 * waiting]. False if it has none. */
bool page_add_balance(FILE *output, const char *name, const struct report *report);

/* As page_add_table(), with a row for each lifespan, and NAME-lifespans: [begin, end, depth, starts
 * a process, command, ending, went wrong]. */
void page_add_timeline(FILE *output, const char *name, const struct timeline *timeline);

/* The same for a report by CPU, and NAME-places with every CPU of the machines: [host, socket, die,
 * node, cache, cluster, core, cpu, its row or null]. False if the records have no topology. */
bool page_add_topology(FILE *output, const char *name, const struct report *by_cpu);

/* A new reference to what the records say of themselves: their commands, the failures of those, and
 * their hosts, CPUs and date. */
json_t *page_origin(const struct dataset *dataset);
