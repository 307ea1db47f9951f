/* A table made ready to be read: its measures, its order, and what must be said beside it. */
#pragma once

#include "table/balance_figures.h"

struct note {
    const char *kind; /* for scripts, such as "incomplete" or "damage" */
    char *text;
    bool is_gap; /* something that should have been counted is not: --strict fails */
};

struct report_choices {
    const char *sort;    /* a measure, or "key"; NULL for the usual order */
    size_t top;          /* 0 for all rows */
    bool top_is_unasked; /* it changes the order only if it cuts rows */
    const char *metrics; /* the config's definitions, or NULL */
    bool wants_balances; /* then the dataset was read with balance_needs() too */
};

struct report {
    struct table *table; /* its rows are sorted */
    size_t row_count;    /* the first rows, which are to be shown */
    GArray *measures;    /* of struct measure */
    const struct measure *cost;
    const struct measure *sorted_by; /* NULL for the order of the keys */
    GArray *notes;                   /* of struct note; the gaps come first */
    bool has_balances;
    struct balances balances;
    double unattributed_share; /* NAN if no `run` made these records */
    GPtrArray *metrics;
    const char *metric_definitions;
    struct grouping *own_grouping; /* if report_regroup() made it */
};

struct report *report_build(const struct dataset *dataset, struct grouping *grouping,
                            const struct report_choices *choices, GError **error);
/* The same records by other keys, whole and in the usual order. NULL if the records lack what the
 * keys need. */
struct report *report_regroup(const struct report *report, const char *keys);
/* The same without the balances, which take time. */
struct report *report_regroup_plainly(const struct report *report, const char *keys);
void report_free(struct report *report);
typedef struct report Report;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_free)

void report_add_note(struct report *report, const char *kind, bool is_gap, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
bool report_has_gaps(const struct report *report);

/* Something that looks at every report and may add notes. Register it with REGISTER(). */
struct inspection {
    void (*inspect)(struct report *report);
};

DECLARE_REGISTRY(inspection);

/* The rows of intervals that lack counts, since a reading came late. */
guint report_count_lacking_rows(const struct report *report);
