/* How much slower the machine was for NEW, which the harness and the tests show together. */
#pragma once

#include "compare/change.h"
#include "compare/gates.h"
#include "compare/statistics/readings.h"

/* A factor, from the gate's changes so far: the part that the harness and the typical test share.
 * NAN where the gate takes none, or nothing tells it. */
double machine_slowdown(const GArray *changes, const struct table *base, const struct gate *gate);

/* The wall time that a row gained by computing more, at the speed of BASE's machine. */
double machine_gained_work(const GArray *gates, const struct side *base, const struct row *before,
                           const struct side *new, const struct row *after);

/* As estimate_separate(), but the interval is of what is left once the slowdown is taken out. It
 * always reaches the change that was measured. `gained_work` matters to a wall time alone. */
struct estimate estimate_without_slowdown(const struct gate *gate, struct readings base,
                                          struct readings new, double gained_work,
                                          double error_rate);
