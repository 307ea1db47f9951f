/* The right to use the record, the counters and the arena, which one thread has at a time.
 * It is no lock that could hang the host: signals are held off, and a waiter sleeps, and
 * gives up on a holder that is stuck. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct claim {
    uint64_t host_signal_mask;
};

bool claim_take(struct claim *claim);
void claim_release(const struct claim *claim);
/* In the child of a fork, where the thread that held it is gone. */
void claim_reset(void);
