/* The row "(all)": CPU time whose rise no single row would show. */
#pragma once

#include "table/report.h"

/* Its rows have CPU time alone, and belong to the sides' tables. */
struct whole {
    const struct row *base, *new;
    bool is_of_commands; /* or else a sum of rows */
    GHashTable *members; /* BASE's rows whose work it holds; NULL for all the work */
};

/* Some rows of each side. */
struct row_lists {
    GPtrArray *base, *new;
};

/* The larger of the sides' shares of CPU time that went to processes without counts, as a static
 * program is. 0 where that is too little to hide a regression. */
double uncounted_share(const struct report *base, const struct report *new);

/* Why the whole commands cannot be judged without those rows, or NULL. */
const char *whole_commands_obstacle(const struct table *base, const struct table *new,
                                    struct row_lists left_out);
/* As the tool saw them end, with the work that no row has. */
struct whole *whole_of_commands(struct table *base, struct table *new, struct row_lists left_out);
/* A rise that is spread over many small rows shows in their sum. */
struct whole *whole_of_rows(struct table *base, struct table *new, struct row_lists rows);
void whole_free(struct whole *whole);
