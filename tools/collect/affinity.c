#include "collect/affinity.h"

#include "support/messages.h"

#include <sched.h>

typedef cpu_set_t all_cpus[TOPOLOGY_MOST_CPUS / CPU_SETSIZE];

G_NORETURN static void refuse_cpu(int cpu)
{
    fail("cannot bind to CPU %d: it is offline, absent or not ours to use\n"
         "`taskset -cp $$` shows those that are",
         cpu);
}

void affinity_bind(pid_t pid, int cpu)
{
    all_cpus set = {0};
    CPU_SET_S((size_t)cpu, sizeof set, set);
    if (sched_setaffinity(pid, sizeof set, set) != 0)
        refuse_cpu(cpu);
}

void affinity_require(int cpu)
{
    all_cpus set = {0};
    sched_getaffinity(0, sizeof set, set);
    if (!CPU_ISSET_S((size_t)cpu, sizeof set, set))
        refuse_cpu(cpu);
}
