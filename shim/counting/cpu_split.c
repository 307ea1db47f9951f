#include "counting/cpu_split.h"

#include "core/machine/topology.h"
#include "primitives/placement.h"
#include "recording/descriptors.h"
#include "recording/self.h"

const char *cpu_split_plan(struct counter_target *target, size_t other_descriptors)
{
    /* Found once: the child of a fork may be in no state to open files. */
    static int cpus[TOPOLOGY_MOST_CPUS] PLACED_LAST;
    static size_t count;
    static char message[256];
    if (count == 0)
        count = topology_list_cpus(cpus, "/sys");
    if (count == 0)
        return "counts are not split by CPU, since /sys/devices/system/cpu/online cannot be read";
    struct counter_target split = *target;
    split.cpus = cpus;
    split.cpu_count = count;
    /* A set's clock is outside the budget, so that a limit sized for the events alone is enough. */
    size_t needed = count * self.plan.count + other_descriptors;
    bool fits = needed <= descriptors_budget() &&
                descriptors_begin(counters_needed(&self.plan, &split) + other_descriptors);
    descriptors_end();
    if (fits) {
        *target = split;
        return NULL;
    }
    struct text why = text_over(message, sizeof message);
    text_add(&why, "counts are not split by CPU, since that takes ");
    text_add_decimal(&why, needed);
    text_add(&why, " descriptors, and the shim holds at most a quarter of the limit, up to ");
    text_add_decimal(&why, DESCRIPTORS_MOST);
    text_add(&why, "; count fewer events, or raise `ulimit -n`");
    return message;
}
