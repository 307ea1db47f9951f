/* The process's resource usage, with a peak of memory that is this program's own. */
#pragma once

#include "core/record.h"
#include "core/text.h"

/* At the program's start, without a peak. */
struct usage usage_at_start(bool forked);
/* `scratch` allows a slow way to the peak; without it, the peak may be unknown. */
struct usage usage_now(struct text *scratch);
