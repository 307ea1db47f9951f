/* The statistics of rounds in which both sides met the same machine, and when to look at them. */
#pragma once

#include "compare/statistics/estimate.h"

enum { PAIRED_FIRST_LOOK = 8, PAIRED_LAST_LOOK = 30 };

/* Only after an even number of rounds has each side started first as often as the other. */
static inline bool paired_looks_after(unsigned rounds)
{
    return rounds >= PAIRED_FIRST_LOOK && rounds % 2 == 0;
}

/* For METHOD_PAIRED. Its `error_rate` holds for all the looks together. */
estimator estimate_paired;
