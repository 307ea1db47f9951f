/* Each slice's weighted wall time: its part of what its program earned in the workload. */
#pragma once

#include "records/dataset.h"
#include "table/slices.h"

struct wall_shares *wall_shares_new(const struct dataset *dataset, bool by_repeat);
void wall_shares_free(struct wall_shares *shares);

/* Before the program's slices of that split are taken. */
void wall_shares_enter(struct wall_shares *shares, const struct program *program, enum split split);
/* `piece` is `whole`, or what a key has cut from it. Call it once for each, since what rounding
 * takes from one is given to the next. */
uint64_t wall_shares_take_ns(struct wall_shares *shares, const struct slice *whole,
                             const struct slice *piece);
