/* The key `test`, whose null is the harness's own work. */
#pragma once

#include "table/table.h"

/* False for a table that is not by test. */
bool key_is_harness(const struct table *table, const struct key_value *key);
bool table_names_a_test(const struct table *table);
