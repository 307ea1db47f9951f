/* What became of one event in one row. */
#pragma once

#include "compare/gates.h"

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
    bool is_simulated; /* on both sides */
};

static inline bool change_is_exact(const struct change *change)
{
    return change->is_simulated && change->low == change->high;
}

/* With no interval yet, and no verdict. */
struct change change_for(const struct gate *gate, const struct key_value *key, double base,
                         double new);
/* Gives it both. */
void change_judge(struct change *change, const struct gate *gate, struct estimate estimate);
