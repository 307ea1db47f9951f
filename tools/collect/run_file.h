/* What only the tool knows of a job: how each run ended, and what the hooks add. */
#pragma once

#include "collect/job.h"

/* A "run" line for each counted run so far. */
void run_file_write_runs(const struct job *job, FILE *output);

/* Those lines and the hooks', as one file in the job's folder. A failure is only said. */
void run_file_store(const struct job *job);
/* Adds the runs after the first `stored` to that file, without the cost of the hooks. */
void run_file_extend(const struct job *job, unsigned stored);
