/* Something that the tool does from outside while a command runs, such as counting or sampling. */
#pragma once

#include "collect/child.h"
#include "collect/setup.h"

/* A command that is forked, and waits before its exec. */
struct launch {
    const struct setup *setup;
    const char *path;
    char *const *command;
    pid_t pid;              /* 0 for a job without a command */
    struct handoff handoff; /* what it will be told; a watcher may set its numbers */
    bool has_twin;          /* that runs at the same time, with watchers of the same kinds */
};

/* It is the first member of what it stands for. Each run of the command calls the functions in this
 * order, and any may be NULL. */
struct watcher {
    void (*attach)(struct watcher *watcher, struct launch *launch);
    void (*start)(struct watcher *watcher); /* the last thing before the exec */
    void (*wake)(struct watcher *watcher);  /* whenever `descriptor` is readable, or at `due_us` */
    void (*stop)(struct watcher *watcher);  /* the command has ended, and is not yet reaped */
    void (*finish)(struct watcher *watcher, const struct outcome *outcome);
    int descriptor;  /* -1 for none */
    uint64_t due_us; /* monotonic; 0 for never */
};
