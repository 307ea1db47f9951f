/* Waiting for a word to change, without libc's locks. */
#pragma once

#include "core/base/sys.h"

#include <linux/futex.h>
#include <stdatomic.h>
#include <stdbool.h>

/* How long a thread waits for another that shows no sign of life. */
enum { LONGEST_WAIT_US = 2000000 };

static inline uint64_t futex_deadline(void)
{
    return sys_clock_us(CLOCK_MONOTONIC) + LONGEST_WAIT_US;
}

/* Sleeps while the word is `value`. Returns 0 on a wake-up, which may have no reason, -ETIMEDOUT at
 * the monotonic `deadline_us`, or a seccomp filter's refusal. The futex is not a private one, since
 * the kernel's wake-up at a thread's end is not. */
static inline int futex_wait(atomic_int *word, int value, uint64_t deadline_us)
{
    struct timespec deadline = {(time_t)(deadline_us / 1000000),
                                (long)(deadline_us % 1000000) * 1000};
    long result = sys_call(SYS_futex, word, FUTEX_WAIT_BITSET, value, &deadline, NULL,
                           FUTEX_BITSET_MATCH_ANY);
    return result == -EAGAIN || result == -EINTR ? 0 : (int)result;
}

/* Sleeps until the word is no longer `value`, or LONGEST_WAIT_US have passed. */
static inline bool futex_await_change(atomic_int *word, int value)
{
    uint64_t deadline_us = futex_deadline();
    while (*word == value && futex_wait(word, value, deadline_us) == 0)
        continue;
    return *word != value;
}

static inline void futex_wake(atomic_int *word, int threads)
{
    sys_call(SYS_futex, word, FUTEX_WAKE, threads);
}

static inline void futex_set(atomic_int *word, int value)
{
    atomic_store(word, value);
    futex_wake(word, INT32_MAX);
}
