/* Which lane of a trace each process is drawn in, so that a lane is one job at work. A child lies
 * inside a parent that waits for it alone. What does little but wait has lanes apart. */
#pragma once

#include "table/timeline.h"

struct track {
    int host, lane; /* from 1 */
    bool opens_lane, is_waiting;
    uint64_t begin_us, end_us;
    /* The times at which its slices begin or end, in order: no child inside it may cross one. */
    const uint64_t *borders;
    size_t border_count;
};

/* `tracks` has one for each process, with its host, times and borders. */
void trace_lanes_choose(struct track *tracks, const struct timeline *timeline);
