/* To the host, our descriptors are not open: it cannot see or close them, and may have their
 * numbers. */
#include "primitives/next.h"
#include "recording/descriptors.h"

#include "core/base/sys.h"

#include <limits.h>
#include <stdarg.h>
#include <sys/resource.h>

EXPORTED int close(int fd)
{
    return NEXT(close)(descriptors_hide(fd));
}

EXPORTED int dup(int fd)
{
    return NEXT(dup)(descriptors_hide(fd));
}

EXPORTED int dup2(int from, int to)
{
    descriptors_vacate(to);
    return NEXT(dup2)(descriptors_hide(from), to);
}

EXPORTED int dup3(int from, int to, int flags)
{
    descriptors_vacate(to);
    return NEXT(dup3)(descriptors_hide(from), to, flags);
}

static int control(__typeof__(fcntl) *call, int fd, int command, long argument)
{
    if (command == F_DUPFD || command == F_DUPFD_CLOEXEC)
        descriptors_vacate((int)argument);
    return call(descriptors_hide(fd), command, argument);
}

#define FCNTL_HOOK(name, call)                       \
    EXPORTED int name(int fd, int command, ...)      \
    {                                                \
        va_list rest;                                \
        va_start(rest, command);                     \
        long argument = va_arg(rest, long);          \
        va_end(rest);                                \
        return control(call, fd, command, argument); \
    }

FCNTL_HOOK(fcntl, NEXT(fcntl))
FCNTL_HOOK(fcntl64, NEXT_64(fcntl))

static int close_hosts_range(unsigned first, unsigned last, int flags)
{
    if (NEXT(close_range))
        return NEXT(close_range)(first, last, flags);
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

static void close_one_by_one(int lowest)
{
    struct rlimit limit = {0};
    sys_call(SYS_prlimit64, 0, RLIMIT_NOFILE, NULL, &limit);
    for (int fd = lowest; (rlim_t)fd < limit.rlim_cur && fd < INT_MAX; fd++)
        close(fd);
}

EXPORTED void closefrom(int lowest)
{
    int host_errno = errno;
    lowest = lowest < 0 ? 0 : lowest;
    /* Without close_range in the kernel, libc's own way closes ours too, and the counts are lost.
     */
    if (close_range((unsigned)lowest, UINT_MAX, 0) != 0)
        (NEXT(closefrom) ? NEXT(closefrom) : close_one_by_one)(lowest);
    errno = host_errno;
}
