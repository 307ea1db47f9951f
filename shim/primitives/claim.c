#include "primitives/claim.h"

#include "primitives/futex.h"
#include "primitives/signal_mask.h"

enum { FREE, TAKEN, TAKEN_AND_AWAITED };

static atomic_int state;
static atomic_uint releases;

/* However long the queue, it gives up only on a holder that does not let go. */
static bool wait_for_turn(void)
{
    unsigned seen = releases;
    uint64_t deadline_us = futex_deadline();
    while (atomic_exchange(&state, TAKEN_AND_AWAITED) != FREE) {
        int error = futex_wait(&state, TAKEN_AND_AWAITED, deadline_us);
        if (!error)
            continue;
        if (error != -ETIMEDOUT || releases == seen)
            return false;
        seen = releases;
        deadline_us = futex_deadline();
    }
    return true;
}

bool claim_take(struct claim *claim)
{
    claim->host_signal_mask = signal_mask_block_all();
    if (atomic_compare_exchange_strong(&state, &(int){FREE}, TAKEN) || wait_for_turn())
        return true;
    signal_mask_restore(claim->host_signal_mask);
    return false;
}

void claim_release(const struct claim *claim)
{
    releases++;
    if (atomic_exchange(&state, FREE) == TAKEN_AND_AWAITED)
        futex_wake(&state, 1);
    signal_mask_restore(claim->host_signal_mask);
}

void claim_reset(void)
{
    state = FREE;
}
