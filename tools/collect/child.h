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
    bool is_apart; /* see child_go_apart() */
};

/* How one run of a command ended. */
struct outcome {
    int status;         /* as wait() gives it */
    int interrupted_by; /* a signal that asked us to stop, or 0 */
    bool exec_failed;   /* and that has been said */
    bool timed_out;     /* we ended it */
    uint64_t wall_us;
    struct rusage usage; /* of the whole tree */
    /* Under versus: the tests that both sides have, and those that they started together. */
    unsigned tests_shared, tests_met;
};

static inline bool outcome_failed(const struct outcome *outcome)
{
    return outcome->status != 0 || outcome->timed_out;
}

/* The file that a shell would run for `name`. Ends with status 127 or 126 if there is none. */
char *child_find_program(const char *name);

/* From here on, signals that are sent to us wait for child_take_signal(), and we may open as many
 * descriptors as the hard limit allows. */
void child_hold_signals(void);
/* Does that, and forks. */
struct child child_prepare(void);

/* The child waits in the first for the second, whose `size` bytes it receives. */
void child_await_release(const struct child *child, void *message, size_t size);
void child_release(struct child *child, const void *message, size_t size);
/* In the child: it leaves the terminal for a session of its own, reads nothing, and writes to
 * `log`. */
void child_go_apart(int log);
/* With the signals and limits that we were given. */
G_NORETURN void child_exec(const struct child *child, const char *path, char *const *argv,
                           char *const *envp);

/* Readable while a signal waits, as one does when a child has ended. */
int child_signal_descriptor(void);

struct taken_signal {
    int number; /* 0 if none was waiting */
    pid_t sender;
    bool reached_group; /* a terminal has sent it to the children too */
    bool asks_to_stop;
};

struct taken_signal child_take_signal(void);
/* For when there is no child to pass it to. */
bool child_signal_would_end_us(int number);
void child_pass_signal(const struct child *child, struct taken_signal taken);
/* One that is apart gets it with all that it started. */
void child_send_signal(const struct child *child, int number);

/* It can still be looked at, until child_reap(). */
bool child_has_ended(const struct child *child);
/* Fills in the status, the usage and `exec_failed`. */
void child_reap(const struct child *child, struct outcome *outcome);

/* After the last child: what is still pending is dropped, and signals act on us again. */
void child_restore_signals(void);

/* Ends with the same status, or of the same signal. */
G_NORETURN void exit_like(int wait_status);
