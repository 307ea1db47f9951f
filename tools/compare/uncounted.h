/* Work that no row has, as that of a static program. The command's own CPU time still holds it. */
#pragma once

#include "compare/statistics/readings.h"
#include "table/report.h"

/* The larger of the sides' shares of CPU time that went to processes without counts. 0 where that
 * is too little to hide a regression. */
double uncounted_share(const struct report *base, const struct report *new);

/* The whole commands' CPU time in each repeat. `values` has room for the table's repeats. */
struct readings whole_command_readings(const struct side *side, double *values);
