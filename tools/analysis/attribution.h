/* How much of a command's CPU time its records account for. */
#pragma once

#include "records/dataset.h"

struct attribution {
    uint64_t tree_us;     /* of the commands that `run` waited for, and all their descendants */
    uint64_t recorded_us; /* in the records of those runs, but for orphans */
};

/* False if no `run` made these records. */
bool attribution_measure(const struct dataset *dataset, struct attribution *attribution);
/* From 0 to 1. */
double attribution_missing_share(const struct attribution *attribution);
