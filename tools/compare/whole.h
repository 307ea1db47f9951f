/* The row "(all)": CPU time whose rise no single row would show. */
#pragma once

#include "table/report.h"

/* Its rows have CPU time alone, and belong to the sides' tables. */
struct whole {
    const struct row *base, *new;
    GHashTable *members; /* BASE's rows that it adds up; NULL if it is the whole commands */
};

/* The larger of the sides' shares of CPU time that went to processes without counts, as a static
 * program is. 0 where that is too little to hide a regression. */
double uncounted_share(const struct report *base, const struct report *new);

/* As the tool saw them end, with the work that no row has. */
struct whole *whole_of_commands(struct table *base, struct table *new);
/* Each list has one side's rows. A rise that is spread over many small ones shows in their sum. */
struct whole *whole_of_rows(struct table *base, const GPtrArray *base_rows, struct table *new,
                            const GPtrArray *new_rows);
void whole_free(struct whole *whole);
