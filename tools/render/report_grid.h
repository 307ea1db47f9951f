/* A report as people see it: which columns it has, and the words in them. */
#pragma once

#include "render/grid.h"
#include "table/report.h"

struct report_grid {
    struct grid grid;
    const struct report *report;
    GArray *columns;
    GPtrArray *measures; /* those that have a column */
    GPtrArray *legend;   /* lines that explain the marks and columns in use */
};

void report_grid_init(struct report_grid *shown, const struct report *report);
void report_grid_clear(struct report_grid *shown);

/* Whether its mean over repeats comes with an error. */
bool measure_shows_spread(const struct measure *measure);

/* "22 processes, 1 incomplete; the mean of 5 repeats" */
char *report_headline(const struct report *report);
