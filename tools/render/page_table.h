/* A report as the page's scripts take it. */
#pragma once

#include "table/timeline.h"

#include <stdio.h>

/* Adds NAME, which describes the columns that the text format would show, and NAME-rows. A row is a
 * list of its keys and then its values. A value is a number, null, a status, or
 * [number, mark, error of the mean]. */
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

/* A new reference to what the records say of themselves: their commands, hosts, CPUs and date. */
json_t *page_origin(const struct dataset *dataset);
