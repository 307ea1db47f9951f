/* Numbers that are derived from others: the built-in ones, and those of a config. */
#pragma once

#include "table/measures.h"

/* `definitions` is a table setting's value, or NULL. */
gboolean metrics_check(const char *definitions, GError **error);

/* Appends to `measures` the built-in metrics whose events the table has, those that `run` stored
 * with the records, and `definitions`, which replace any others of the same name. The result holds
 * what the measures point to. */
GPtrArray *metrics_add(GArray *measures, const struct table *table, const char *definitions);

/* For a user's metric, an input that the records do not have; otherwise NULL. */
const char *metric_unknown_input(const struct metric *metric);
