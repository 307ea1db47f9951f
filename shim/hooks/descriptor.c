/* To the host, our descriptors are not open: it cannot close them, and may have their numbers. */
#include "descriptors.h"
#include "next.h"

#include "core/sys.h"

#include <limits.h>
#include <stdarg.h>

/* For one of ours, a number that fails in the way that a closed one does. */
static int hosts_own(int fd)
{
    return descriptors_find((unsigned)fd, (unsigned)fd) ? -1 : fd;
}

EXPORTED int close(int fd)
{
    return next()->close(hosts_own(fd));
}

EXPORTED int dup(int fd)
{
    return next()->dup(hosts_own(fd));
}

EXPORTED int dup2(int from, int to)
{
    descriptors_vacate(to);
    return next()->dup2(hosts_own(from), to);
}

EXPORTED int dup3(int from, int to, int flags)
{
    descriptors_vacate(to);
    return next()->dup3(hosts_own(from), to, flags);
}

EXPORTED int fcntl(int fd, int command, ...)
{
    va_list rest;
    va_start(rest, command);
    long argument = va_arg(rest, long);
    va_end(rest);
    if (command == F_DUPFD || command == F_DUPFD_CLOEXEC)
        descriptors_vacate((int)argument);
    return next()->fcntl(hosts_own(fd), command, argument);
}

EXPORTED __typeof__(fcntl) fcntl64 __attribute__((alias("fcntl")));

static int close_hosts_range(unsigned first, unsigned last, int flags)
{
    if (next()->close_range)
        return next()->close_range(first, last, flags);
    long result = sys_call(SYS_close_range, first, last, flags);
    if (result < 0)
        errno = (int)-result;
    return result < 0 ? -1 : 0;
}

EXPORTED int close_range(unsigned first, unsigned last, int flags)
{
    for (const struct owned_fd *ours; (ours = descriptors_find(first, last));) {
        unsigned number = (unsigned)ours->number;
        if (number > first && close_hosts_range(first, number - 1, flags) != 0)
            return -1;
        if (number == last)
            return 0;
        first = number + 1;
    }
    return close_hosts_range(first, last, flags);
}

EXPORTED void closefrom(int lowest)
{
    int host_errno = errno;
    /* Without close_range in the kernel, libc's own way closes ours too, and the counts are lost.
     */
    if (close_range(lowest < 0 ? 0 : (unsigned)lowest, UINT_MAX, 0) != 0 && next()->closefrom)
        next()->closefrom(lowest);
    errno = host_errno;
}
