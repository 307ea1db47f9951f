/* The key `test`, whose null is the harness's own work. */
#pragma once

#include "table/table.h"

/* Gives a test one name in the next table of each of two groupings, which have the same keys.
 * Building that table frees the names, and so does grouping_release(). */
gboolean test_key_prepare_pair(struct grouping *one, const struct dataset *of_one,
                               struct grouping *other, const struct dataset *of_other,
                               GError **error);
/* For a grouping that was so prepared: whether tests tell apart any of the work. */
bool test_key_tells_apart(const struct grouping *grouping);

/* False for a table that is not by test. */
bool key_is_harness(const struct table *table, const struct key_value *key);
bool table_names_a_test(const struct table *table);
