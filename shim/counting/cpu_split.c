#include "counting/cpu_split.h"

#include "core/record/topology.h"
#include "process/process.h"
#include "recording/children.h"
#include "recording/descriptors.h"
#include "recording/record_file.h"

const char *cpu_split_plan(struct counter_target *target, size_t other_descriptors)
{
    /* Found once: the child of a fork may be in no state to open files. */
    static int cpus[TOPOLOGY_MOST_CPUS];
    static size_t count;
    static char message[256];
    if (count == 0)
        count = topology_list_cpus(cpus, "/sys");
    if (count == 0)
        return "counts are not split by CPU, since /sys/devices/system/cpu/online cannot be read";
    size_t needed = count * self.plan.count + other_descriptors;
    size_t budget = descriptors_budget();
    bool fits = needed <= budget && descriptors_begin(needed);
    descriptors_end();
    if (fits) {
        target->cpus = cpus;
        target->cpu_count = count;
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

void cpu_split_write_topology(const int *cpus, size_t count)
{
    if (self.handoff.topology == self.machine.fingerprint)
        return;
    for (size_t i = 0; i < count; i++) {
        struct text line = arena_text(&self.arena);
        topology_add_line(&line, self.machine.host, cpus[i], "/sys");
        record_file_append(&line);
    }
    self.handoff.topology = self.machine.fingerprint;
    children_update();
}
