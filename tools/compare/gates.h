/* Which events `compare` judges, and by how much each may rise. */
#pragma once

#include "compare/statistics/method.h"
#include "core/base/text.h"
#include "table/report.h"

struct gate {
    const struct measure *base, *new; /* `new` is NULL where NEW has no value for it */
    double threshold;                 /* a fraction */
    /* A fraction, and an amount in its unit. A threshold that names the event lifts both. */
    double least_threshold, least_rise;
    double most_slowdown; /* that may be put down to the machine; 0 unless the threshold is wide */
    double slowdown;      /* that was put down to it, or NAN */
    bool is_judged;       /* otherwise NEW only has to have it */
    bool is_extra;        /* a time that is judged beside some event */
};

struct gate_choices {
    const char *events; /* a comma list; NULL for the steadiest */
    /* Both are "name=2%" lines, in which "default" names all the other events. May be NULL. */
    const char *flag_thresholds, *config_thresholds;
};

/* A new array of struct gate. */
GArray *gates_choose(const struct report *base, const struct report *new, enum method method,
                     const struct gate_choices *choices, GError **error);

/* Refuses what is wrong whatever the records hold. */
gboolean gates_check_choices(const struct gate_choices *choices, GError **error);

/* Takes the next of such lines. Returns a new string, its event, or NULL after the last. */
char *threshold_lines_next(struct span *rest, struct span *amount);

/* "2%" or "2" gives 0.02. */
gboolean threshold_parse(const char *text, double *fraction, GError **error);

/* Roughly what one page fault adds to a steady count; 0 for any other measure. */
double amount_per_fault(const struct measure *measure);
/* In the measure's unit: a rise that is too small to be called uncertain. */
double tiny_change(const struct measure *measure);

/* How much a near-deterministic count usually differs between runs of the same work. 0 for any
 * other measure, and for a count that was scaled. */
double usual_deviation(const struct measure *measure, const struct table *table,
                       const struct row *row);
/* How much more it may differ for a test that shares its process, and so its heap, with others. */
double heap_deviation(const struct measure *measure, double count_in_phases);
/* How much of it a heap can move into one such test from the others. */
double heap_most_moved(const struct measure *measure);
