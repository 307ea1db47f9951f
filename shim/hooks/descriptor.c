/* To the host, our descriptors are not open: it cannot see or close them, and may have their
 * numbers. */
#include "descriptors.h"
#include "next.h"

#include "core/sys.h"
#include "core/text.h"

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

/* Another preload may hook only the variant that the host called; musl has no "64" ones. */
#define NEXT_64(name) \
    (next()->name##64 ? next()->name##64 : (__typeof__(name##64) *)(void *)next()->name)

static int control(__typeof__(fcntl) *call, int fd, int command, long argument)
{
    if (command == F_DUPFD || command == F_DUPFD_CLOEXEC)
        descriptors_vacate((int)argument);
    return call(hosts_own(fd), command, argument);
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

FCNTL_HOOK(fcntl, next()->fcntl)
FCNTL_HOOK(fcntl64, NEXT_64(fcntl))

/* Before, they were no symbols of libc's. */
#if __GLIBC_PREREQ(2, 33)
EXPORTED int fstat(int fd, struct stat *status)
{
    return next()->fstat(hosts_own(fd), status);
}

EXPORTED int fstat64(int fd, struct stat64 *status)
{
    return NEXT_64(fstat)(hosts_own(fd), status);
}
#endif

static bool is_same_folder(DIR *folder, const char *path)
{
    struct stat opened = {0}, named = {0};
    return sys_call(SYS_fstat, dirfd(folder), &opened) == 0 &&
           sys_call(SYS_newfstatat, AT_FDCWD, path, &named, 0) == 0 &&
           opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

static bool lists_ours(DIR *folder, const char *name)
{
    uint64_t number;
    return name[0] >= '1' && name[0] <= '9' && span_number(span_of(name), 10, &number) &&
           number <= INT_MAX && hosts_own((int)number) < 0 &&
           (is_same_folder(folder, "/proc/self/fd") ||
            is_same_folder(folder, "/proc/thread-self/fd") ||
            is_same_folder(folder, "/proc/self/fdinfo"));
}

EXPORTED struct dirent *readdir(DIR *folder)
{
    struct dirent *entry;
    while ((entry = next()->readdir(folder)) && lists_ours(folder, entry->d_name))
        continue;
    return entry;
}

EXPORTED struct dirent64 *readdir64(DIR *folder)
{
    struct dirent64 *entry;
    while ((entry = NEXT_64(readdir)(folder)) && lists_ours(folder, entry->d_name))
        continue;
    return entry;
}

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
