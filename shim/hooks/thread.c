/* What a host does to its threads, and the calls that a thread of ours would disturb. */
#include "core/base/sys.h"
#include "counting/host_threads.h"
#include "primitives/next.h"
#include "process/process.h"
#include "recording/self.h"
#include "sandbox/sandbox.h"
#include "ticker/ticker.h"

#include <stdarg.h>

EXPORTED int pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                            void *(*routine)(void *), void *argument)
{
    return threads_create(handle, attributes, routine, argument);
}

EXPORTED int pthread_setname_np(pthread_t handle, const char *name)
{
    int error = NEXT(pthread_setname_np)(handle, name);
    if (!error)
        threads_rename(handle, name);
    return error;
}

EXPORTED int prctl(int option, ...)
{
    va_list rest;
    va_start(rest, option);
    void *arguments[4];
    for (size_t i = 0; i < 4; i++)
        arguments[i] = va_arg(rest, void *);
    va_end(rest);
    /* The host may stay root and give up its capabilities, which our thread would keep. */
    if (option == PR_SET_SECUREBITS && arguments[0])
        ticker_stop();
    struct sandbox_entry entry = {0};
    if (option == PR_SET_SECCOMP)
        entry = sandbox_prepare((uintptr_t)arguments[0], arguments[1], false);
    int result = NEXT(prctl)(option, arguments[0], arguments[1], arguments[2], arguments[3]);
    sandbox_finish(entry, result == 0);
    if (option == PR_SET_NAME && result == 0)
        threads_rename(pthread_self(), arguments[0]);
    /* The host means its own counters. */
    if (option == PR_TASK_PERF_EVENTS_DISABLE && self_is_recorded())
        process_enable();
    return result;
}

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
