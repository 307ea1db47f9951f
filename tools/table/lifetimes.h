/* Wall times: how long each row had a live process, however many overlapped. */
#pragma once

#include "table/sums.h"

/* Starts as zeros. */
struct lifetimes {
    GArray *list;
    guint joined; /* its length when those that overlap were last joined */
};

void lifetimes_add(struct lifetimes *lifetimes, const struct slice *slice, struct sums *sums);
/* Adds to the `wall_us` of all the sums, and leaves zeros. */
void lifetimes_close(struct lifetimes *lifetimes);
