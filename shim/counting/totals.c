#include "counting/totals.h"

#include "core/base/sys.h"
#include "recording/descriptors.h"
#include "recording/self.h"

static struct counter *kept; /* NULL until threads are left out */
static struct counter_set sum;
static bool leaves_out, has_inheritors;

static void add_counts(struct counter *sums, const struct counter *part)
{
    for (size_t i = 0; i < self.plan.count; i++) {
        sums[i].lost |= part[i].lost;
        sums[i].count.value += part[i].count.value;
        sums[i].count.enabled_ns += part[i].count.enabled_ns;
        sums[i].count.running_ns += part[i].count.running_ns;
    }
}

static void reopen(enum counter_scope scope)
{
    counters_read(&self.counters);
    totals_keep(&self.counters);
    counters_close(&self.counters);
    counters_open(&self.counters, self.counters.counters, &self.plan,
                  &(struct counter_target){.scope = scope, .keep = descriptors_keep});
    counters_enable(&self.counters);
}

bool totals_leave_out_threads(bool wanted)
{
    if (wanted && !leaves_out && !has_inheritors) {
        kept = sys_map(2 * self.plan.count * sizeof *kept);
        leaves_out = kept != NULL;
        if (leaves_out)
            reopen(SCOPE_THREAD);
    } else if (!wanted && leaves_out) {
        leaves_out = false;
        reopen(SCOPE_PROCESS);
    }
    /* Closing the counters would lose the threads that have inherited them. */
    has_inheritors |= !leaves_out;
    return leaves_out;
}

void totals_keep(const struct counter_set *set)
{
    for (size_t i = 0; kept && !set && i < self.plan.count; i++)
        kept[i].lost = true;
    if (kept && set)
        add_counts(kept, set->counters);
}

const struct counter_set *totals_begin(void)
{
    if (!kept)
        return &self.counters;
    sum = (struct counter_set){&self.plan, kept + self.plan.count, .cpu_count = 1};
    for (size_t i = 0; i < self.plan.count; i++)
        sum.counters[i] = self.counters.counters[i];
    add_counts(sum.counters, kept);
    return &sum;
}

void totals_add(const struct counter_set *set)
{
    if (kept && set->plan)
        add_counts(sum.counters, set->counters);
}

void totals_forget(void)
{
    kept = NULL;
    leaves_out = has_inheritors = false;
}
