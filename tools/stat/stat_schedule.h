/* When a run's counters count, and when it ends: -D, --control, --timeout, --interval-count, and
 * the end of what -p or -t names. */
#pragma once

#include "collect/job.h"
#include "stat/stat_flags.h"

/* Adds a watcher that steers the job, and `observer`, which is already one of its watchers. That is
 * NULL where the shim counts. */
void stat_schedule_add(struct job *job, struct watcher *observer, struct stat_flags *flags);
