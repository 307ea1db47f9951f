#include "stat/stat_targets.h"

#include "core/machine/topology.h"
#include "machine/pmus.h"
#include "support/messages.h"

#include <errno.h>

static void require_reachable(const struct event_plan *events, const struct target_choice *targets)
{
    g_autoptr(GHashTable) pmus = pmus_read("/sys");
    for (size_t i = 0; i < events->count; i++) {
        const struct pmu *pmu = pmus_find(pmus, &events->codes[i]);
        bool is_reached = false;
        for (size_t j = 0; !is_reached && j < targets->cpu_count; j++)
            is_reached = pmu_is_read_on(pmu, targets->cpus[j]);
        if (!is_reached)
            fail("%s is counted only on CPUs %s; add one of them to -C", events->codes[i].name,
                 pmu->cpumask);
    }
}

/* Whether the kernel refuses us even the least that can be asked of that thread. */
static bool is_forbidden(pid_t tid)
{
    static const struct event_plan plan = {
        1, .codes = {{"cpu-clock", .type = PERF_TYPE_SOFTWARE, .flags = EVENT_NO_KERNEL}}};
    struct counter_set set;
    struct counter counter;
    counters_open(&set, &counter, &plan, &(struct counter_target){tid, .scope = SCOPE_THREAD});
    bool is_refused = counter.error == -EACCES || counter.error == -EPERM;
    counters_close(&set);
    return is_refused;
}

/* Counts of only some would pass for those of all. Where we may not count even ourselves, the
 * report says why. */
static void require_countable(const struct tasks *tasks)
{
    const char *kind = tasks->are_threads ? "thread" : "process";
    for (guint i = 0; i < tasks->ids->len; i++) {
        pid_t id = g_array_index(tasks->ids, pid_t, i);
        if (!task_is_alive(id, tasks->are_threads))
            fail("no %s with the id %d is running; `ps -e%s` lists those that are", kind, id,
                 tasks->are_threads ? "L" : "");
        if (is_forbidden(id) && !is_forbidden(0))
            fail("cannot count %s %d: it is another user's, or has privileges that we lack\n"
                 "run pretally as that user, as root, or with CAP_PERFMON",
                 kind, id);
    }
}

struct target_choice stat_targets_choose(const struct stat_flags *flags,
                                         const struct event_plan *events, enum split split)
{
    static int cpus[TOPOLOGY_MOST_CPUS];
    struct target_choice choice = {flags->task_list                    ? TARGET_TASKS
                                   : split == SPLIT_THREAD             ? TARGET_THREADS
                                   : stat_flags_are_system_wide(flags) ? TARGET_CPUS
                                                                       : TARGET_TREE,
                                   .cpus = cpus,
                                   .tasks = flags->tasks,
                                   .by_thread = split == SPLIT_THREAD,
                                   .no_inherit = flags->no_inherit,
                                   .waits_for_switch = flags->delay_ms != 0};
    if (choice.scope == TARGET_CPUS || split == SPLIT_CPU)
        choice.cpu_count = stat_flags_cpus(flags, cpus);
    if (flags->cpu_list)
        require_reachable(events, &choice);
    if (flags->task_list)
        require_countable(&flags->tasks);
    return choice;
}

void stat_targets_describe(struct stat_flags *flags)
{
    struct perf_style *style = &flags->style;
    style->hides_zeros = flags->all_cpus && strcmp(flags->key, "thread") == 0;
    if (flags->task_list)
        style->subject_kind = flags->tasks.are_threads ? "thread id " : "process id ";
    style->subject = flags->task_list  ? flags->task_list
                     : flags->all_cpus ? "system wide"
                     : flags->cpu_list ? g_strconcat("CPU(s) ", flags->cpu_list, NULL)
                                       : g_strjoinv(" ", (char **)flags->command);
}
