/* Ends a side that hangs. */
#pragma once

#include "collect/job.h"

/* Shared by all the runs of both sides. It starts as zeros. */
struct time_limit {
    uint64_t given_us;   /* 0 to judge by the runs that have ended */
    uint64_t longest_us; /* of those */
    bool any_succeeded;
};

void time_limit_watch(struct time_limit *limit, struct job *job);
