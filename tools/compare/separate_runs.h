/* Separate runs of one command, merged or appended, as the repeats of one run. */
#pragma once

#include "records/dataset.h"

/* Renumbers the runs and their programs, in the order of time. If either side's runs do not divide
 * into repeats, both stay as they are, since a sum must not be compared with a mean. */
void separate_runs_make_repeats(struct dataset *base, struct dataset *new);
