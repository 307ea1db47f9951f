/* prctl(), which can install a filter, give up capabilities, name a thread or stop our counters. */
#include "counting/host_threads.h"
#include "primitives/next.h"
#include "process/process.h"
#include "recording/self.h"
#include "sandbox/sandbox.h"
#include "ticker/ticker.h"

#include <stdarg.h>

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
        host_threads_rename(pthread_self(), arguments[0]);
    /* The host means its own counters. */
    if (option == PR_TASK_PERF_EVENTS_DISABLE && self_is_recorded())
        process_enable();
    return result;
}
