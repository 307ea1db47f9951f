/* The balance for each value of a report's other keys, as people see it. */
#pragma once

#include "render/grid.h"
#include "table/report.h"

struct balance_grid {
    struct grid grid;
    const struct report *report;
    size_t fields[GROUPING_MOST_KEYS * KEY_MOST_FIELDS]; /* of the table, for the first columns */
    size_t group_count;                                  /* that are shown */
};

/* False if the report has no such balance. The grid points to `shown`. */
bool balance_grid_init(struct balance_grid *shown, const struct report *report);

/* Each returns a new string. "Balance of weight across ranks; the first 10 of 73 rows" */
char *balance_grid_headline(const struct balance_grid *shown);
/* "3", or for a thread "worker 4711". Not yet made safe for any output. */
char *words_for_busiest(const struct report *report, const struct balance *balance);
