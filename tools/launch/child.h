/* A command that we start and wait for, as if we were not there. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/types.h>

enum { EXIT_CANNOT_EXECUTE = 126, EXIT_NOT_FOUND = 127 };

struct child {
    pid_t pid;
    int gate; /* the child waits here, before its exec */
    uint64_t started_us;
};

struct child_outcome {
    int status;       /* as wait() gives it */
    bool interrupted; /* we were sent a signal that asks us to stop */
    bool exec_failed; /* and that has been said */
    uint64_t wall_us;
    struct rusage usage; /* of the whole tree */
};

/* The file that a shell would run for `name`. Ends with status 127 or 126 if there is none. */
char *child_find_program(const char *name);

/* Forks. From here on, signals that are sent to us wait for child_wait(). */
struct child child_prepare(void);
/* In the parent, returns at once. In the child, waits for child_release(), and execs. */
void child_exec_when_released(const struct child *child, const char *path, char *const *argv,
                              char *const *envp);
void child_release(struct child *child);

struct child_watch {
    /* If not 0, `on_tick` is called at each multiple of it from the child's start. */
    uint64_t tick_us;
    void (*on_tick)(void *context);
    void (*on_end)(void *context); /* optional; the child has ended, and is not yet reaped */
    void *context;
};

/* Passes on the signals that only we were sent. `watch` may be NULL. */
struct child_outcome child_wait(const struct child *child, const struct child_watch *watch);

/* After the last child: what is still pending is dropped, and signals act on us again. */
void child_restore_signals(void);

/* Ends with the same status, or of the same signal. */
G_NORETURN void exit_like(int wait_status);
