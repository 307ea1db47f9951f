/* Two reports with the same keys, row against row: what every format of `compare` renders. */
#pragma once

#include "compare/gates.h"
#include "compare/sides/sides.h"

/* Of all the intervals together. */
#define COMPARISON_CONFIDENCE 0.95

/* In the order in which changes are listed. The first three fail the comparison. */
enum verdict {
    VERDICT_WORSE,      /* the whole interval is above the threshold */
    VERDICT_MISSING,    /* BASE has it, and NEW does not */
    VERDICT_INCOMPLETE, /* NEW's number lacks parts that BASE's has */
    VERDICT_UNCERTAIN,  /* above the threshold, but not with confidence */
    VERDICT_SAME,
    VERDICT_BETTER,
    VERDICT_NEW,
    VERDICT_NOT_JUDGED,
    VERDICT_COUNT
};

extern const char *const verdict_names[VERDICT_COUNT];

static inline bool verdict_fails(enum verdict verdict)
{
    return verdict <= VERDICT_INCOMPLETE;
}

static inline bool verdict_is_notable(enum verdict verdict)
{
    return verdict != VERDICT_SAME && verdict != VERDICT_NOT_JUDGED;
}

/* One event of one row. Any number that cannot be had is NAN. */
struct change {
    const struct key_value *key; /* for the fields of either table; NULL for all the rows */
    const char *event;
    enum unit unit;
    enum verdict verdict;
    const char *why;             /* for missing, incomplete and not judged; otherwise NULL */
    const struct causes *causes; /* of a worse change, if they were looked for; otherwise NULL */
    double base, new;            /* the means, without spikes */
    /* The change and its interval, as fractions of `base`: 0.05 is 5% more. Infinite from 0. */
    double fraction, low, high;
    double threshold;
    size_t spikes;     /* readings that were left out */
    bool is_undecided; /* more repeats could still make it worse */
};

struct comparison {
    const struct report *base, *new;
    enum method method;
    GArray *gates;   /* of struct gate */
    GArray *changes; /* of struct change, the worst first */
    size_t counts[VERDICT_COUNT];
    size_t shown_count; /* the first changes, which are to be shown */
    bool folds;         /* a list for people may leave out those that are not notable */
    GArray *notes;      /* of struct note; here, `is_gap` marks a warning */
    bool passed;
    const char *flaw;        /* what fails it whatever the changes are, or NULL */
    char *caution;           /* a warning that belongs on the first line, or NULL */
    struct sides *own_sides; /* if compare_paths() made it */
};

struct comparison_choices {
    struct gate_choices gates;
    size_t top; /* 0 for all changes */
    bool lists_all;
    const struct phase_work *base_phases, *new_phases; /* may be NULL */
};

/* The reports must be sorted by key, and outlast the result. */
struct comparison *comparison_build(const struct report *base, const struct report *new,
                                    const struct comparison_choices *choices, GError **error);
void comparison_free(struct comparison *comparison);
typedef struct comparison Comparison;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)

/* The changes that have an interval. */
size_t comparison_count_judged(const struct comparison *comparison);
/* The changes that more repeats could still turn into a failure. */
size_t comparison_count_undecided(const struct comparison *comparison);
/* Of the gate's judged changes, as a fraction; NAN for none. Those from 0 or to 0 take no part, nor
 * do those that are tiny on both sides. */
double comparison_geometric_mean(const struct comparison *comparison, const struct gate *gate);

int comparison_exit_status(const struct comparison *comparison);

/* What must be said beside the changes. Part of comparison_build(). */
void comparison_add_notes(struct comparison *comparison, const struct gate_choices *choices);
void comparison_add_paired_notes(struct comparison *comparison);
/* Takes over `text`. */
void comparison_add_note(struct comparison *comparison, const char *kind, bool is_warning,
                         char *text);
