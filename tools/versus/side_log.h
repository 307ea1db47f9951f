/* The file that takes all that one side prints, and the end of what its failed runs printed. */
#pragma once

#include "collect/job.h"

struct side_log;

/* Ends with status 2 if it cannot be written. */
struct side_log *side_log_open(const char *path);

/* Sends the job's output there, with a heading before each run. */
void side_log_watch(struct side_log *log, struct job *job);

/* Says `headline` on stderr, and under it how the latest run that failed ended. */
void side_log_show_failure(const struct side_log *log, const char *headline);
