/* The key `test`, whose null is the harness's own work. */
#pragma once

#include "table/table.h"

/* These two give a test one name in the tables of two datasets, as test_files_follow() tells. */
/* Adds to `files` what the grouping calls the tests' files, and tells whether tests tell apart any
 * of the work. */
gboolean test_key_survey(struct grouping *grouping, const struct dataset *dataset,
                         GHashTable *files, bool *tells_apart, GError **error);
/* For the grouping's next table. Building it frees the names, and so does grouping_release(). */
gboolean test_key_follow(struct grouping *grouping, const struct dataset *dataset,
                         GHashTable *others_files, GError **error);

/* False for a table that is not by test. */
bool key_is_harness(const struct table *table, const struct key_value *key);
bool table_names_a_test(const struct table *table);
