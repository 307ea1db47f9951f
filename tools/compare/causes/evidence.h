/* What samples can tell: how noisy they are, and for which events they speak. */
#pragma once

#include "compare/causes/breakdown.h"
#include "compare/statistics/significance.h"

/* With fewer, something may be absent from the other side by chance. */
enum { LEAST_TELLING_SAMPLES = 10 };

/* Gives both sides of a function the usual deviation of samples that fall at random. Those of a
 * steady program vary less, as its repeats then show. `period` is what one sample stands for, and
 * `share` the function's part of all the samples. A period of 0 is a simulation's, which has no
 * such noise. */
void series_add_sampling_noise(struct series sides[SIDE_COUNT], double period, double share);

/* Whether the measure counts work in the kernel, or else work in user space. */
bool measure_covers(const struct measure *measure, bool in_kernel);

/* A new string that says why both sides' samples cannot be compared at all, or NULL. */
char *evidence_flaw(const struct breakdowns *all);

/* A new string that says why the samples cannot tell where the measure rose, and how to get some
 * that can. NULL if they can. */
char *evidence_lacking(const struct breakdowns *all, const struct measure *measure);
