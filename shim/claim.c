#include "claim.h"

#include "core/sys.h"

#include <signal.h>
#include <stdatomic.h>

enum { WAIT_STEP_US = 100, LONGEST_WAIT_US = 2000000 };

static atomic_bool taken;

uint64_t signal_mask_block_all(void)
{
    uint64_t all = UINT64_MAX;
    uint64_t before = 0;
    sys_call(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all);
    return before;
}

void signal_mask_restore(uint64_t mask)
{
    sys_call(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
}

void sleep_us(uint64_t microseconds)
{
    struct timespec time = {(time_t)(microseconds / 1000000),
                            (long)(microseconds % 1000000) * 1000};
    sys_call(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &time, NULL);
}

bool claim_take(struct claim *claim)
{
    claim->host_signal_mask = signal_mask_block_all();
    for (int waited = 0; atomic_exchange(&taken, true); waited += WAIT_STEP_US) {
        if (waited >= LONGEST_WAIT_US) {
            signal_mask_restore(claim->host_signal_mask);
            return false;
        }
        sleep_us(WAIT_STEP_US);
    }
    return true;
}

void claim_release(const struct claim *claim)
{
    atomic_store(&taken, false);
    signal_mask_restore(claim->host_signal_mask);
}

void claim_reset(void)
{
    atomic_store(&taken, false);
}
