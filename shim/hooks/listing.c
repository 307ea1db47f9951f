/* What the host learns of itself from /proc's folders: neither our descriptors nor our thread.
 * Chromium aborts unless the links of /proc/self/task say that it has one thread. */
#include "core/base/sys.h"
#include "core/base/text.h"
#include "primitives/next.h"
#include "recording/descriptors.h"
#include "ticker/ticker.h"

#include <limits.h>

#define OWN_THREADS "/proc/self/task"

static bool is_at(dev_t device, ino_t inode, const char *path)
{
    struct stat named = {0};
    return sys_call(SYS_newfstatat, AT_FDCWD, path, &named, 0) == 0 && named.st_dev == device &&
           named.st_ino == inode;
}

/* After a chroot, a sandbox reaches /proc only through a descriptor. */
static bool counts_our_thread(mode_t mode, uint64_t size, dev_t device, ino_t inode,
                              const char *path)
{
    if (!S_ISDIR(mode) || size != 0 || !ticker_tid())
        return false;
    struct span name = span_of(path);
    return span_is(name, "self/task") || span_is(name, "self/task/") ||
           is_at(device, inode, OWN_THREADS);
}

static int stat_without_libc(int folder, const char *path, void *status, int flags)
{
    long result = sys_call(SYS_newfstatat, folder, path, status, flags);
    if (result < 0)
        errno = (int)-result;
    return result < 0 ? -1 : 0;
}

/* glibc has stat() since 2.33, and __xstat() until then. A host that looks for the missing one, as
 * Java does, finds ours. */
#define STAT_HOOK(name, next, parameters, arguments, folder, path, flags)                    \
    EXPORTED int name parameters                                                             \
    {                                                                                        \
        __typeof__(name) *call = next;                                                       \
        int result = call ? call arguments : stat_without_libc(folder, path, status, flags); \
        if (result == 0 && counts_our_thread(status->st_mode, (uint64_t)status->st_size,     \
                                             status->st_dev, status->st_ino, path))          \
            status->st_nlink--;                                                              \
        return result;                                                                       \
    }

#define STAT_FAMILY(suffix, next)                                                                  \
    STAT_HOOK(stat##suffix, next(stat), (const char *path, struct stat##suffix *status),           \
              (path, status), AT_FDCWD, path, 0)                                                   \
    STAT_HOOK(__xstat##suffix, next(__xstat),                                                      \
              (int layout, const char *path, struct stat##suffix *status), (layout, path, status), \
              AT_FDCWD, path, 0)                                                                   \
    STAT_HOOK(fstat##suffix, next(fstat), (int fd, struct stat##suffix *status),                   \
              (descriptors_hide(fd), status), descriptors_hide(fd), "", AT_EMPTY_PATH)             \
    STAT_HOOK(__fxstat##suffix, next(__fxstat), (int layout, int fd, struct stat##suffix *status), \
              (layout, descriptors_hide(fd), status), descriptors_hide(fd), "", AT_EMPTY_PATH)     \
    STAT_HOOK(fstatat##suffix, next(fstatat),                                                      \
              (int fd, const char *path, struct stat##suffix *status, int flags),                  \
              (fd, path, status, flags), fd, path, flags)                                          \
    STAT_HOOK(__fxstatat##suffix, next(__fxstatat),                                                \
              (int layout, int fd, const char *path, struct stat##suffix *status, int flags),      \
              (layout, fd, path, status, flags), fd, path, flags)

STAT_FAMILY(, NEXT)
STAT_FAMILY(64, NEXT_64)

static bool is_same_folder(DIR *folder, const char *path)
{
    struct stat opened = {0};
    return sys_call(SYS_fstat, dirfd(folder), &opened) == 0 &&
           is_at(opened.st_dev, opened.st_ino, path);
}

static bool lists_ours(DIR *folder, const char *name)
{
    uint64_t number;
    if (name[0] < '1' || name[0] > '9' || !span_number(span_of(name), 10, &number) ||
        number > INT_MAX)
        return false;
    if ((int)number == ticker_tid() && is_same_folder(folder, OWN_THREADS))
        return true;
    return descriptors_hide((int)number) < 0 && (is_same_folder(folder, "/proc/self/fd") ||
                                                 is_same_folder(folder, "/proc/thread-self/fd") ||
                                                 is_same_folder(folder, "/proc/self/fdinfo"));
}

EXPORTED struct dirent *readdir(DIR *folder)
{
    struct dirent *entry;
    while ((entry = NEXT(readdir)(folder)) && lists_ours(folder, entry->d_name))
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
