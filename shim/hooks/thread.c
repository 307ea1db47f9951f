/* What a host does to its threads. */
#include "next.h"
#include "process.h"

#include <stdarg.h>

EXPORTED int prctl(int option, ...)
{
    va_list rest;
    va_start(rest, option);
    unsigned long arguments[4];
    for (size_t i = 0; i < 4; i++)
        arguments[i] = va_arg(rest, unsigned long);
    va_end(rest);
    int result = next()->prctl(option, arguments[0], arguments[1], arguments[2], arguments[3]);
    /* The host means its own counters. */
    if (option == PR_TASK_PERF_EVENTS_DISABLE && process_is_recorded())
        counters_enable(&self.counters);
    return result;
}
