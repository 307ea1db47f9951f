/* Entering some namespaces needs a process with one thread, so ours makes way. */
#include "primitives/next.h"
#include "ticker/ticker.h"

#include <errno.h>

EXPORTED int unshare(int flags)
{
    ticker_before_unshare(flags);
    return NEXT(unshare)(flags);
}

EXPORTED int setns(int fd, int kind)
{
    int host_errno = errno;
    int result = NEXT(setns)(fd, kind);
    if (result == 0 || !ticker_after_failed_setns(errno))
        return result;
    errno = host_errno;
    return NEXT(setns)(fd, kind);
}
