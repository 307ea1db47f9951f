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

static pid_t after_fork(pid_t child)
{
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
    return after_fork(NEXT(forkpty)(master, name, modes, size));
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
