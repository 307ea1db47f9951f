/* Work that is measured in the thread's own CPU time, so that a busy machine does not change it. */
#pragma once

#include <time.h>

enum { TURNS_BETWEEN_LOOKS = 200000 };

static inline long thread_time_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* A macro, so that all of its loop lies on the line that uses it. */
#define SPIN_FOR_MS(milliseconds)                                                       \
    for (long end = thread_time_us() + 1000L * (milliseconds); thread_time_us() < end;) \
        for (volatile int turn = 0; turn < TURNS_BETWEEN_LOOKS; turn++)
