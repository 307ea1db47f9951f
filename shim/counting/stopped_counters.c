#include "counting/stopped_counters.h"

#include "core/base/sys.h"
#include "recording/self.h"

static bool has_moved(const struct counter *counter)
{
    struct raw_count now = {0};
    return sys_call(SYS_read, counter->fd.number, &now, sizeof now) != sizeof now ||
           now.enabled_ns != counter->count.enabled_ns;
}

/* A thread's CPU time and a counter's enabled time both come from the scheduler's clock. So if the
 * first advances between two reads and the second does not, the counter has stopped. */
static bool time_stands_still(const struct counter *counter)
{
    /* Only the first thread is sure to be one that the counters follow. */
    if (has_moved(counter) || sys_call(SYS_gettid) != self.pid)
        return false;
    struct timespec before = {0}, after = {0};
    sys_call(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, &before);
    sys_call(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, &after);
    return after.tv_nsec != before.tv_nsec && !has_moved(counter);
}

void stopped_counters_mark(const struct counter_set *set)
{
    struct counter *end = set->counters + set->cpu_count * set->plan->count;
    struct counter *counter = set->counters;
    while (counter < end && (counter->error || counter->lost))
        counter++;
    /* Beside a clock, a counter's enabled time may be more than the kernel says. */
    bool has_clock = set->clock && !set->clock->error && !set->clock->lost;
    if (counter == end || !time_stands_still(has_clock ? set->clock : counter))
        return;
    for (; counter < end; counter++)
        counter->lost = counter->error == 0;
}
