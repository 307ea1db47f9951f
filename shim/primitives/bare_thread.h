/* A thread that libc does not know of. With one of libc's, a single-threaded host would start to
 * lock in malloc() and fork(), and could hang where it forks in a signal handler. Starting this one
 * takes no lock and no malloc. It must call nothing of libc's that has state. */
#pragma once

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

enum {
    BARE_THREAD_FLAGS = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
                        CLONE_SYSVSEM | CLONE_SETTLS | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID
};

struct bare_thread {
    char *memory;          /* kept for the next start, as in the child of a fork */
    atomic_int tid;        /* the kernel clears it as the thread ends */
    atomic_bool is_ending; /* it has been told to end, or is the last thread */
};

/* The thread starts with every signal blocked, and ends when `routine` returns. */
bool bare_thread_start(struct bare_thread *thread, void (*routine)(void));
bool bare_thread_is_caller(const struct bare_thread *thread);
/* Returns once the kernel has forgotten the thread, which had that `tid` and is about to end. */
void bare_thread_join(struct bare_thread *thread, int tid);
