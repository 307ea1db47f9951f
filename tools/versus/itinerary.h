/* What the warm-up taught: which arrival begins which test. A process cannot tell its own test,
 * since a name may come from a runner's list, or from a parent. */
#pragma once

#include "core/record/arrival.h"
#include "records/dataset.h"
#include "versus/meetings.h"

struct itinerary {
    struct meeting_plan plan;
    GHashTable *tests[SIDE_COUNT]; /* by a hash of the arrival */
};

/* From each side's records and its array of struct arrival, in the order of time. */
struct itinerary *itinerary_new(struct dataset *const datasets[SIDE_COUNT],
                                GArray *const arrivals[SIDE_COUNT]);

/* False unless it belongs to one test, which both sides have. */
bool itinerary_find(const struct itinerary *itinerary, enum side_index side,
                    const struct arrival *arrival, unsigned *test);
