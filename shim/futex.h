/* Waiting for a word to change, without libc's locks. */
#pragma once

#include "core/sys.h"

#include <linux/futex.h>
#include <stdatomic.h>

/* Returns when the word is not `value`, at the monotonic `deadline_us`, or for no reason. */
static inline void futex_wait(atomic_int *word, int value, uint64_t deadline_us)
{
    struct timespec deadline = {(time_t)(deadline_us / 1000000),
                                (long)(deadline_us % 1000000) * 1000};
    sys_call(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, value, &deadline, NULL,
             FUTEX_BITSET_MATCH_ANY);
}

static inline void futex_set(atomic_int *word, int value)
{
    atomic_store(word, value);
    sys_call(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT32_MAX);
}
