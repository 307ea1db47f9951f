/* The one path on which run, stat and hpmcount start a command and repeat it. */
#pragma once

#include "collect/job.h"

struct repetition {
    unsigned repeats; /* 0 for one run that is not numbered */
    unsigned warmups; /* before them, and not counted */
};

/* Returns the wait status to end with: that of the first repeat that failed. It stops early after a
 * signal. */
int collect(struct job *job, struct repetition repetition);
