/* A run: one command, once or repeated, recorded into one folder. */
#pragma once

#include "launch/child.h"
#include "launch/setup.h"

struct session_plan {
    char *const *command;
    bool append;      /* to a folder that holds other runs */
    unsigned repeats; /* 0 for one run that is not numbered */
    unsigned warmups; /* before them, without the shim */
    /* Optional: called after each repeat. */
    void (*after_repeat)(const struct child_outcome *outcome, void *context);
    void *context;
};

/* Returns the wait status to end with: that of the first repeat that failed. It stops early after a
 * signal. The records' run is then `setup->handoff.run`. */
int session_run(struct setup *setup, const struct session_plan *plan);
