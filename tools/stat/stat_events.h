/* perf stat's event list: what is to be counted, and what is to be printed for it. */
#pragma once

#include "stat/stat_flags.h"

/* Resolves the events, and sets the style's items. As in perf, events that no process can have
 * turn on -a. Ends with status 2 on a mistake. */
struct setup *stat_events_set_up(struct stat_flags *flags);

/* Whether there is more to print than times. */
bool stat_events_count_any(const struct stat_flags *flags);

/* Another setup for the same events, from settings that began as a copy of `flags->setup`. */
struct setup *stat_events_set_up_again(const struct stat_flags *flags,
                                       const struct setup_flags *settings);
