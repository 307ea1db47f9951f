#include "counting/stopped_counters.h"

#include "core/base/sys.h"
#include "recording/self.h"

/* Longer than a step of the coarsest scheduler clock. */
enum { LONGEST_TICK_US = 20000 };

static bool time_stands_still(const struct counter *counter)
{
    uint64_t deadline_us = 0;
    for (;;) {
        struct raw_count now = {0};
        if (sys_call(SYS_read, counter->fd.number, &now, sizeof now) != sizeof now ||
            now.enabled_ns != counter->count.enabled_ns)
            return false;
        /* Only the first thread is sure to be one that the counters follow. */
        if (sys_call(SYS_gettid) != self.pid)
            return false;
        uint64_t used_us = sys_clock_us(CLOCK_THREAD_CPUTIME_ID);
        if (!used_us || (deadline_us && used_us >= deadline_us))
            return used_us != 0;
        deadline_us = deadline_us ? deadline_us : used_us + LONGEST_TICK_US;
    }
}

void stopped_counters_mark(const struct counter_set *set)
{
    struct counter *end = set->counters + set->cpu_count * set->plan->count;
    struct counter *counter = set->counters;
    while (counter < end && (counter->error || counter->lost))
        counter++;
    if (counter == end || !time_stands_still(counter))
        return;
    for (; counter < end; counter++)
        counter->lost = counter->error == 0;
}
