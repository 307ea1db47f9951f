/* The one figure that perf stat derives for each event, and prints beside it. */
#pragma once

#include "analysis/table.h"

struct perf_metric {
    double value; /* NAN for none; JSON still has the unit */
    const char *unit;
    int decimals;
    const char *mark; /* after the value, in the text */
};

/* What each of a table's events is divided by. Free it with g_free(). */
struct perf_ratios *perf_ratios_of(const struct table *table);

/* For an event that has a value. A clock is divided by `elapsed_ns`. */
struct perf_metric perf_metric_of(const struct perf_ratios *ratios, size_t event,
                                  const struct sums *sums, double elapsed_ns);
