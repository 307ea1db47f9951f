#include "primitives/signal_mask.h"

#include "core/base/sys.h"

#include <signal.h>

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
