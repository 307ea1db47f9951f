/* The ways in which a process forks. */
#include "counting/readings.h"
#include "primitives/next.h"
#include "process/libc_handlers.h"
#include "recording/children.h"

#include <errno.h>

EXPORTED int daemon(int keep_folder, int keep_descriptors)
{
    libc_handlers_expect_daemon(true);
    int result = NEXT(daemon)(keep_folder, keep_descriptors);
    libc_handlers_expect_daemon(false);
    readings_resume();
    return result;
}

/* Before glibc 2.34, forkpty() comes through our fork() as well. */
static __thread pid_t last_child __attribute__((tls_model("initial-exec")));

static pid_t after_fork(pid_t child)
{
    last_child = child;
    children_note_fork(child);
    return child;
}

EXPORTED pid_t fork(void)
{
    next_find_all();
    return after_fork(NEXT(fork)());
}

EXPORTED int forkpty(int *master, char *name, const struct termios *modes,
                     const struct winsize *size)
{
    __typeof__(forkpty) *call = NEXT_LATE(forkpty);
    if (!call) {
        errno = ENOSYS;
        return -1;
    }
    last_child = -1;
    pid_t child = call(master, name, modes, size);
    return child == last_child ? child : after_fork(child);
}

/* The fork that runs no handlers. */
EXPORTED pid_t _Fork(void)
{
    if (!NEXT(_Fork)) {
        errno = ENOSYS;
        return -1;
    }
    pid_t child = NEXT(_Fork)();
    if (child == 0)
        libc_handlers_in_child();
    return after_fork(child);
}
