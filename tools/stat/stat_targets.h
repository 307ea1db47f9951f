/* Whom the flags ask to count: the command, running tasks, or CPUs. */
#pragma once

#include "collect/outside/targets.h"
#include "stat/stat_flags.h"

/* Ends with status 2 for a task or a CPU that cannot be counted. */
struct target_choice stat_targets_choose(const struct stat_flags *flags,
                                         const struct event_plan *events, enum split split);

/* Sets what the style says of them. */
void stat_targets_describe(struct stat_flags *flags);
