/* The round that is not judged. It fills the caches, finds out whether the sides can run at once,
 * and learns their tests. */
#pragma once

#include "versus/contest.h"
#include "versus/itinerary.h"

struct warm_up {
    struct itinerary *itinerary; /* NULL in turns */
    bool failed[SIDE_COUNT];     /* also when it ran alone; that has been said */
};

/* Ends with status 2 if no rounds can follow, and of the signal if we are asked to stop. */
struct warm_up warm_up_run(struct contest *contest);
