#include "core/base/owned_fd.h"

#include "core/base/sys.h"

#include <linux/perf_event.h>
#include <sys/stat.h>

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
    return status.st_ino ^ status.st_dev << 40;
}

struct owned_fd owned_fd_adopt(int number, bool is_counter)
{
    return (struct owned_fd){number, is_counter, identify(number, is_counter)};
}

bool owned_fd_intact(const struct owned_fd *fd)
{
    return fd->number >= 0 && fd->identity && identify(fd->number, fd->is_counter) == fd->identity;
}

void owned_fd_close(struct owned_fd *fd)
{
    if (owned_fd_intact(fd))
        sys_close(fd->number);
    fd->number = -1;
}
