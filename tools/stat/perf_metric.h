/* The figures that perf stat derives for an event, and prints beside it. */
#pragma once

#include "table/table.h"

struct perf_metric {
    double value; /* NAN for none; JSON still has the unit */
    const char *unit;
    int decimals;
    const char *mark; /* after the value, in the text */
};

/* How an event's figures are worked out. Other events are given by index, or as -1. */
struct perf_ratio {
    const struct perf_rule *rule; /* NULL for a rate */
    int divisor;
    int stalls[2]; /* of the front and back ends, beside instructions alone */
};

struct perf_ratio perf_ratio_of(const struct table *table, const char *event);

/* `count` is the event's part of `sums`. A rate is in the unit that `scale` leads to, and a clock
 * is divided by `elapsed_ns`. */
struct perf_metric perf_metric_of(const struct perf_ratio *ratio, const struct cell *count,
                                  double scale, const struct sums *sums, double elapsed_ns);
/* Stalled cycles per instruction, which take a line of their own. */
struct perf_metric perf_second_metric_of(const struct perf_ratio *ratio, const struct cell *count,
                                         const struct sums *sums);
