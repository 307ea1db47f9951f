/* How evenly work is spread over ranks, hosts or threads, which are here its "members". */
#pragma once

#include "table/measures.h"

struct balance {
    const struct measure *measure;
    size_t members; /* 0 if there is no such balance */
    double least, mean, most;
    double imbalance;                /* most / mean - 1 */
    const struct key_value *busiest; /* the key of one of its rows */
};

/* Of the rows that differ in their member alone. */
struct balance_group {
    const struct key_value *key; /* of one of those rows; NULL for all the rows together */
    struct balance of_cost;
    struct balance without_waiting; /* of the samples' weight */
    double waiting_share;           /* of that weight */
};

struct balances {
    const char *across, *plural; /* "rank" and "ranks"; NULL if the keys have no members */
    /* For each of the table's fields: whether it is of that key, and whether it is of another. */
    bool names_member[GROUPING_MOST_KEYS * KEY_MOST_FIELDS];
    bool names_group[GROUPING_MOST_KEYS * KEY_MOST_FIELDS];
    GArray *of_measures; /* of struct balance; empty if there are other keys */
    GArray *groups;      /* of struct balance_group, with other keys; the most to gain first */
    struct balance_group whole;
};
