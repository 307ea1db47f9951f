/* The flags of perf stat that we lack, and what to do instead of each. */
#pragma once

#include "support/options.h"

enum { STAT_REFUSED_TAG = -1 };

/* A new list, for a usage_spec. */
struct option_spec *stat_refused_options(void);

/* Ends with status 2, for one of those. */
G_NORETURN void stat_refuse(const struct option_spec *option);
