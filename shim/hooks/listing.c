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

#define STAT_HOOK(name, call, parameters, path, ...)                                     \
    EXPORTED int name parameters                                                         \
    {                                                                                    \
        int result = call(__VA_ARGS__);                                                  \
        if (result == 0 && counts_our_thread(status->st_mode, (uint64_t)status->st_size, \
                                             status->st_dev, status->st_ino, path))      \
            status->st_nlink--;                                                          \
        return result;                                                                   \
    }

/* Before, they were no symbols of libc's. */
#if __GLIBC_PREREQ(2, 33)
STAT_HOOK(stat, NEXT(stat), (const char *path, struct stat *status), path, path, status)
STAT_HOOK(stat64, NEXT_64(stat), (const char *path, struct stat64 *status), path, path, status)
STAT_HOOK(fstat, NEXT(fstat), (int fd, struct stat *status), NULL, descriptors_hide(fd), status)
STAT_HOOK(fstat64, NEXT_64(fstat), (int fd, struct stat64 *status), NULL, descriptors_hide(fd),
          status)
STAT_HOOK(fstatat, NEXT(fstatat), (int fd, const char *path, struct stat *status, int flags), path,
          fd, path, status, flags)
STAT_HOOK(fstatat64, NEXT_64(fstatat), (int fd, const char *path, struct stat64 *status, int flags),
          path, fd, path, status, flags)
#endif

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
