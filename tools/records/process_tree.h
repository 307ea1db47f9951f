/* From loose lines to processes: who ran what, who started whom, and what is missing. */
#pragma once

#include "records/dataset.h"

/* Sorts the dataset's programs and readings, drops those given twice, adds the programs that were
 * started but left no record, and fills in the processes. */
void process_tree_build(struct dataset *dataset, GPtrArray *spawns);
