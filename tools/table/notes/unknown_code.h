/* What to do about a large "(unknown)" in a table of samples. */
#pragma once

#include "table/report.h"
#include "table/sample_reader.h"

/* A new string that follows "are in"; NULL if the place has what the table is by, or never could.
 */
char *unknown_code_cause(const struct code_place *place, const struct table *table);

void note_unknown_code(struct report *report, const struct sample_reader *reader);

/* A new table from each module, which may be NULL, to the chief reason why some of its samples lack
 * the symbol or the line that `table` is by. */
GHashTable *unknown_code_reasons(const struct table *table);
