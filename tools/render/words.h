/* Numbers and keys as people read them. Each function returns a new string. */
#pragma once

#include "table/measures.h"

/* "1,234.5" */
char *words_grouped(double number, int decimals);
/* "1,234", "1,234.5 ms", "12.3 MiB", "0.98" or "3.21%"; "-" for NAN. */
char *words_for_value(double value, enum unit unit);
/* The same, but in seconds where the column's `largest` time is long, unless it would read 0. */
char *words_among(double value, enum unit unit, double largest);
/* What stands before a value: ">" if it lacks parts, "~" if it is scaled. Not new. */
const char *words_for_marks(const struct measure *measure, const struct sums *sums);
/* Not yet made safe for any output: it is the user's own text. */
char *words_for_key(const struct key_field *field, const struct key_value *value);
/* The arguments as a shell would take them, less their middle if over `longest` bytes; else the
 * path or name. */
char *words_for_command(const struct program *program, size_t longest);
/* "status 0", "signal 9", "exec of cc", "no record" or "killed or still running". */
char *words_for_ending(const struct program *program);
/* Whether a table of these rows has a column for the field. */
bool field_is_shown(const struct table *table, size_t field);
