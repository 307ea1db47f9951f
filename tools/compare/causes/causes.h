/* Why a change is worse: the functions that gained, and the programs that were added. */
#pragma once

#include "compare/causes/cause.h"
#include "compare/comparison.h"

/* Gives each worse change that is shown its `causes`. The sides were read with NEEDS_SAMPLES. */
gboolean causes_find(struct comparison *comparison, struct sides *sides, GError **error);
