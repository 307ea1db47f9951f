/* Readings under Callgrind. The shim cannot see the counts, so it has Callgrind write them out with
 * the reading's line as their title, and `run` puts the two together. */
#pragma once

#include "core/base/text.h"

/* What came before is not this program's: the loader's work, or the parent's. */
void dumps_begin(void);
void dumps_take(const struct text *reading);
