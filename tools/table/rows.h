/* What a table holds. table.h builds one. */
#pragma once

#include "table/keys.h"
#include "table/sums.h"

struct row {
    const struct key_value *key; /* one for each of the table's fields */
    struct sums sums;            /* with repeats, their mean */
    struct repeats *repeats;     /* see table/repeats.h; NULL without any */
};

struct table {
    const struct dataset *dataset;
    const struct grouping *grouping;
    struct pool *pool;
    size_t field_count;
    struct key_field fields[GROUPING_MOST_KEYS * KEY_MOST_FIELDS];
    int field_slots[GROUPING_MOST_KEYS][KEY_MOST_FIELDS]; /* keys can share a field */
    GPtrArray *events; /* names, in the order in which they were asked for */
    GPtrArray *rows;   /* in the order of their keys, until table_sort() */
    struct row total;
    size_t repeat_count;           /* 1 unless the rows are means */
    bool repeats_differ;           /* among the runs, so that the rows are sums after all */
    bool drops_cut_repeat;         /* a last one that a signal cut short is in no row */
    bool has_totals;               /* of a function or module, with all that it called */
    bool is_simulated;             /* some or all of its programs were */
    struct sample_reader *samples; /* NULL unless the rows have samples */
};

/* What a note's "20% of" refers to. */
static inline const char *table_sampled_words(const struct table *table)
{
    return table->is_simulated ? "the simulated work" : "the samples";
}
