/* One command, and each run of it from its fork to its outcome. */
#pragma once

#include "collect/watcher.h"

#include <stdio.h>

enum { JOB_MOST_WATCHERS = 6 };

struct job {
    struct setup *setup;
    /* If it is empty, the watchers work alone, until job_stop() or a signal. */
    char *const *command;
    /* The command is left as it is, and its watchers keep the records. It has no folder. */
    bool without_shim;
    bool append;     /* to a folder that holds other runs */
    FILE *log;       /* takes its output, apart from the terminal; NULL to leave it ours */
    uint64_t versus; /* shared with the job whose repeats pair with this one's, or 0 */
    bool together;   /* with that job, and not in turns */
    struct watcher *watchers[JOB_MOST_WATCHERS];
    size_t watcher_count;

    /* The rest is set by the functions below. */
    char *path;
    GArray *runs; /* of struct job_run, for each run that was counted */
    struct child child;
    bool is_running, is_counted, is_stopped;
    struct outcome outcome; /* of the latest run */
};

struct job_run {
    unsigned repeat;
    uint64_t date_us;
    struct outcome outcome;
};

void job_add_watcher(struct job *job, struct watcher *watcher);

/* Finds the program and claims the folder, or ends with a status that says why not. The records'
 * run is then `setup->handoff.run`. A second call does nothing. */
void job_prepare(struct job *job);

/* One that is not counted has no shim and no watchers. `repeat` is 0 for an unnumbered run. */
void job_start(struct job *job, bool is_counted, unsigned repeat);
/* Ends a run that has lasted as long as it should. A command gets SIGTERM, and to die of that is
 * then no failure. */
void job_stop(struct job *job);
/* Serves the watchers and passes signals on, until all that were started have ended. */
void jobs_wait(struct job *jobs, size_t count);
