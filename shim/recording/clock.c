#include "recording/clock.h"

#include "core/base/sys.h"

uint64_t clock_now_us(void)
{
    uint64_t now_us = sys_clock_us(CLOCK_MONOTONIC);
    if (now_us)
        return now_us;
    /* Allow-lists often lack the call, since libc asks the vDSO. It comes second because another
     * preload may fake it. */
    int host_errno = errno;
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    errno = host_errno;
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}
