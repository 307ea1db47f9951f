/* One measure of a row, divided among the row's programs and functions. */
#pragma once

#include "compare/causes/breakdown.h"
#include "compare/statistics/significance.h"

struct division {
    const struct breakdown *row;
    const struct measure *measures[SIDE_COUNT];
    double levels[SIDE_COUNT];  /* the whole row's; NAN on a side that lacks it */
    double *scales[SIDE_COUNT]; /* for each repeat: from a weight to the measure's unit */
};

void division_clear(struct division *division);

void division_of_program(const struct division *division, const struct program_work *program,
                         struct series sides[SIDE_COUNT]);

/* Once, before division_of_samples(). `event` is the one that was sampled. */
void division_choose_scales(struct division *division, const char *event);
struct series division_of_samples(const struct division *division, const struct sampled *sampled,
                                  int side);
