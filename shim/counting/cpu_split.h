/* `split = cpu`: a set of counters for each CPU. */
#pragma once

#include "core/counters/counters.h"

/* Adds the CPUs to the target, unless that takes more descriptors than we may hold beside
 * `other_descriptors`. Returns NULL, or why the counts stay whole. */
const char *cpu_split_plan(struct counter_target *target, size_t other_descriptors);
