/* Two reports with the same keys, row against row: what every format of `compare` renders. */
#pragma once

#include "compare/change.h"
#include "compare/gates.h"
#include "compare/sides/sides.h"
#include "compare/whole.h"

/* Of all the intervals together. */
#define COMPARISON_CONFIDENCE 0.95

struct comparison {
    const struct report *base, *new;
    enum method method;
    GArray *gates;                  /* of struct gate */
    GArray *changes;                /* of struct change, the worst first */
    struct whole *whole;            /* of the one judged change without a key, or NULL */
    const char *uncounted_obstacle; /* why CPU time without counts is not judged, or NULL */
    size_t counts[VERDICT_COUNT];
    size_t shown_count; /* the first changes, which are to be shown */
    bool folds;         /* a list for people may leave out those that are not notable */
    GArray *notes;      /* of struct note; here, `is_gap` marks a warning */
    bool passed;
    const char *flaw;                       /* what fails it whatever the changes are, or NULL */
    char *caution;                          /* a warning that belongs on the first line, or NULL */
    const struct change_contents *contents; /* of each shown change; NULL unless asked for */
    struct sides *own_sides;                /* if compare_paths() made it */
};

struct comparison_choices {
    struct gate_choices gates;
    size_t top; /* 0 for all changes */
    bool lists_all;
    const struct phase_work *base_phases, *new_phases; /* may be NULL */
    bool base_lacks_faults;                            /* see sides/early_thread.h */
    const struct idle_runner *idle_runner;             /* of either side, or NULL */
};

/* The reports must be sorted by key, and outlast the result. */
struct comparison *comparison_build(const struct report *base, const struct report *new,
                                    const struct comparison_choices *choices, GError **error);
void comparison_free(struct comparison *comparison);
typedef struct comparison Comparison;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)

const struct gate *comparison_gate_of(const struct comparison *comparison,
                                      const struct change *change);

/* The changes that have an interval. */
size_t comparison_count_judged(const struct comparison *comparison);
/* The changes that more repeats could still turn into a failure. */
size_t comparison_count_undecided(const struct comparison *comparison);
/* Of the gate's judged changes, as a fraction; NAN for none. Those from 0 or to 0 take no part, nor
 * do those that are tiny on both sides. */
double comparison_geometric_mean(const struct comparison *comparison, const struct gate *gate);

int comparison_exit_status(const struct comparison *comparison);

/* The parts of comparison_build(): the changes, and then what must be said beside them. */
void comparison_find_changes(struct comparison *comparison,
                             const struct comparison_choices *choices);
void comparison_add_notes(struct comparison *comparison, const struct comparison_choices *choices);
void comparison_add_paired_notes(struct comparison *comparison);
void comparison_add_simulated_notes(struct comparison *comparison);
bool comparison_is_simulated(const struct comparison *comparison);
/* Takes over `text`. */
static inline void comparison_add_note(struct comparison *comparison, const char *kind,
                                       bool is_warning, char *text)
{
    g_array_append_vals(comparison->notes, &(struct note){kind, text, is_warning}, 1);
}
/* The same for what is no warning, unless a note has that text already. */
void comparison_add_note_once(struct comparison *comparison, const char *kind, char *text);
