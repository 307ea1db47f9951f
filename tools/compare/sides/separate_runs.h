/* Separate runs of one command, merged or appended, as the repeats of one run. */
#pragma once

#include "records/dataset.h"

/* False if it has such runs, and they do not divide into repeats. */
bool separate_runs_divide(const struct dataset *dataset);
/* Renumbers the runs and their programs, in the order of time, if they do. */
void separate_runs_make_repeats(struct dataset *dataset);
