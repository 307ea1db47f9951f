/* What perf stat's formats print for each row: an event, or one of the command's times. */
#pragma once

#include "stat/perf_metric.h"
#include "table/report.h"

struct perf_item {
    const char *name;  /* of a measure */
    const char *title; /* NULL for the measure's name, which may have gained ":u" */
    const char *pmu;   /* to follow the title, or NULL */
    const char *unit;
    double scale;   /* from counts to the unit */
    bool is_time;   /* of the whole command, so that it goes with the first row alone */
    bool is_shared; /* by many CPUs, and counted on one of them: the others have no line */
    bool is_hidden;
    bool is_copy; /* its title is that of an earlier item, with another counter */

    /* Set by perf_items_resolve(). */
    const struct measure *measure; /* NULL if no record has it */
    struct perf_ratio ratio;
};

static inline const char *perf_item_title(const struct perf_item *item)
{
    return item->title ? item->title : item->name;
}

/* A new array of struct perf_item: those of `wanted`, which may be NULL, and then the report's
 * other events. */
GArray *perf_items_resolve(const struct report *report, const GArray *wanted);
