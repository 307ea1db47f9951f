/* The one path on which run, stat, versus and hpmcount start a command and repeat it. */
#pragma once

#include "collect/job.h"

struct repetition {
    unsigned repeats; /* 0 for one run that is not numbered */
    unsigned warmups; /* before them, and not counted */
    bool together;    /* several jobs run at the same time, and not in turns */
    /* Asked before each repeat, with the number that are done. It shows the progress. */
    bool (*goes_on)(unsigned done, void *context);
    void *context;
    /* Commands for sh, or NULL. They are not counted, and a failure of one ends the repeating. */
    const char *before_each, *after_success;
};

/* Each repeat runs every job once, and the next one starts them in the reverse order. Returns the
 * wait status to end with: that of the first run that failed. It stops early after a signal. */
int collect_jobs(struct job *jobs, size_t count, struct repetition repetition);

static inline int collect(struct job *job, struct repetition repetition)
{
    return collect_jobs(job, 1, repetition);
}
