/* The numbers of a row, by name: what formats show, metrics use and --sort takes. */
#pragma once

#include "table/table.h"

enum unit {
    UNIT_COUNT,
    UNIT_NANOSECONDS,
    UNIT_BYTES,
    UNIT_RATIO,
    UNIT_FRACTION, /* shown to people as a percentage */
};

/* The indexes of OF_SAMPLES. */
enum { OWN_SAMPLES, OWN_WEIGHT, TOTAL_SAMPLES, TOTAL_WEIGHT };

struct measure {
    enum {
        OF_PROCESSES,
        OF_SAMPLES,
        OF_EVENT,
        OF_WALL,
        OF_WEIGHTED_WALL,
        OF_CPU_TIME,
        OF_USAGE,
        OF_METRIC
    } kind;
    const char *name;  /* in JSON */
    const char *title; /* above a column */
    enum unit unit;
    size_t index;                /* of the event, or the usage field */
    const struct metric *metric; /* from metrics_add() */
    double (*derive)(const struct metric *metric, const struct sums *sums);
    bool weighs_time; /* a weight whose samples are all of clocks */
};

static inline bool measure_is_weight(const struct measure *measure)
{
    return measure->kind == OF_SAMPLES &&
           (measure->index == OWN_WEIGHT || measure->index == TOTAL_WEIGHT);
}

/* The unit in which people read it. For scripts and for thresholds, a weight is always a count. */
static inline enum unit measure_shown_unit(const struct measure *measure)
{
    return measure->weighs_time ? UNIT_NANOSECONDS : measure->unit;
}

/* A new array of struct measure: all but the metrics, in the order in which they are shown. */
GArray *measures_of(const struct table *table);

/* By its name or its title. An event also answers to its aliases, and without the ":u" that it
 * gained. NULL if there is none. */
const struct measure *measures_find(const GArray *measures, const char *name);

/* What rows are sorted by: CPU time, else the first event with a value; without counts, weight. */
const struct measure *measures_cost(const GArray *measures, const struct table *table);

/* NAN where it is absent. */
double measure_value(const struct measure *measure, const struct sums *sums);

struct spread {
    size_t count;      /* of the repeats that have a value; under 2, the rest is NAN */
    double deviation;  /* their standard deviation */
    double mean_error; /* the standard error of their mean, as a fraction of it: perf's "+-" */
};

/* `repeat` counts from 0. One in which the row did no work gives 0. */
double measure_in_repeat(const struct measure *measure, const struct row *row, size_t repeat);
/* Stores the value in each repeat that has one, and returns their number. `values` has room for
 * the table's `repeat_count`. */
size_t measure_repeats(const struct measure *measure, const struct table *table,
                       const struct row *row, double *values);
struct spread measure_spread(const struct measure *measure, const struct table *table,
                             const struct row *row);

/* Whether two names mean the same event at the same privilege, as "cs" and "context-switches" do.
 */
bool event_names_agree(const char *left, const char *right);
/* At any privilege. `names` ends with NULL. */
bool event_is_any_of(const char *event, const char *const *names);
/* Whether it counts nanoseconds. NULL does not. */
bool event_is_clock(const char *event);
