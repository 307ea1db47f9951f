#include "core/base/owned_fd.h"

#include "core/base/sys.h"

#include <linux/perf_event.h>
#include <sys/stat.h>

/* All counters share it with eventfds, timers and the like. 0 while ids can be asked for. */
static uint64_t anonymous_inode;

static uint64_t inode_of(const struct stat *status)
{
    return status->st_ino ^ status->st_dev << 40;
}

/* 0 when the number is not open, or is no counter. All counters share one inode. */
static uint64_t identify(int number, bool is_counter)
{
    if (is_counter) {
        uint64_t id = 0;
        return sys_call(SYS_ioctl, number, PERF_EVENT_IOC_ID, &id) == 0 ? id : 0;
    }
    struct stat status = {0};
    if (sys_call(SYS_fstat, number, &status) != 0 ||
        !(S_ISREG(status.st_mode) || S_ISSOCK(status.st_mode)))
        return 0;
    return inode_of(&status);
}

void owned_fd_do_without_ids(const struct owned_fd *counter)
{
    struct stat status = {0};
    if (owned_fd_intact(counter) && sys_call(SYS_fstat, counter->number, &status) == 0)
        anonymous_inode = inode_of(&status);
}

/* No byte is moved. The write rules out what is open only for reading, such as inotify, where even
 * an empty read would wait. Of the rest, only a counter answers it with ENOSPC. */
static bool behaves_as_counter(int number)
{
    struct stat status = {0};
    return anonymous_inode && sys_call(SYS_fstat, number, &status) == 0 &&
           inode_of(&status) == anonymous_inode &&
           sys_call(SYS_write, number, &status, 0) == -EINVAL &&
           sys_call(SYS_read, number, &status, 0) == -ENOSPC;
}

struct owned_fd owned_fd_adopt(int number, bool is_counter)
{
    return (struct owned_fd){number, is_counter, identify(number, is_counter)};
}

bool owned_fd_intact(const struct owned_fd *fd)
{
    if (fd->number < 0 || !fd->identity)
        return false;
    uint64_t identity = identify(fd->number, fd->is_counter);
    return identity ? identity == fd->identity : fd->is_counter && behaves_as_counter(fd->number);
}

void owned_fd_close(struct owned_fd *fd)
{
    if (owned_fd_intact(fd))
        sys_close(fd->number);
    fd->number = -1;
}
