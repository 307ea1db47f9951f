/* Which step of a build each program worked for: a compile's source file, or a link's output. */
#pragma once

#include "records/dataset.h"

/* A new table from each program that has an input to its interned name. The dataset must have been
 * read with NEEDS_ARGUMENTS. */
GHashTable *build_inputs_find(const struct dataset *dataset);
