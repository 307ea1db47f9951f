#include "collect/outside/targets.h"

#include "core/base/files.h"
#include "machine/pmus.h"
#include "machine/preloadable.h"
#include "support/messages.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

struct opening {
    GArray *targets;
    const struct event_plan *plan;
};

static size_t counter_count(const struct target *target)
{
    return target->set.cpu_count * target->set.plan->count;
}

static void clear_target(gpointer data)
{
    struct target *target = data;
    counters_close(&target->set);
    g_free(target->set.counters);
    g_free(target->own_plan);
    g_free(target->taken);
}

static struct target *add_target(const struct opening *opening, struct event_plan *own_plan,
                                 const struct counter_target *place)
{
    const struct event_plan *plan = own_plan ? own_plan : opening->plan;
    size_t count = counters_needed(plan, place);
    struct target target = {.own_plan = own_plan, .taken = g_new0(struct raw_count, count)};
    counters_open(&target.set, g_new(struct counter, count), plan, place);
    g_array_append_val(opening->targets, target);
    return &g_array_index(opening->targets, struct target, opening->targets->len - 1);
}

/* A thread that has ended keeps the name that it had. */
static void read_name(struct target *target)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/comm", target->tid);
    TEXT_ON_STACK(name, sizeof target->name);
    if (target->tid && file_read(&name, path) == 0)
        g_strlcpy(target->name, name.data, sizeof target->name);
}

static bool has_error(const struct target *target, int error)
{
    for (size_t i = 0; i < counter_count(target); i++)
        if (target->set.counters[i].error == error)
            return true;
    return false;
}

static void add_thread(const char *tid, void *context)
{
    const struct opening *opening = context;
    struct counter_target place = {(pid_t)strtol(tid, NULL, 10), .scope = SCOPE_TREE};
    struct target *target = add_target(opening, NULL, &place);
    target->tid = place.pid;
    read_name(target);
    if (has_error(target, -ESRCH))
        g_array_remove_index(opening->targets, opening->targets->len - 1);
}

static void add_process(const char *pid, void *opening)
{
    g_autofree char *tasks = g_strconcat("/proc/", pid, "/task", NULL);
    if (g_ascii_isdigit(pid[0]))
        folder_each(tasks, add_thread, opening);
}

static void add_cpus(const struct opening *opening, const struct target_choice *choice)
{
    g_autoptr(GHashTable) pmus = pmus_read("/sys");
    for (const int *cpu = choice->cpus; cpu < choice->cpus + choice->cpu_count; cpu++)
        add_target(opening, pmus_narrow_plan(pmus, opening->plan, *cpu),
                   &(struct counter_target){-1, .cpus = cpu, .cpu_count = 1});
}

static void add_command(const struct opening *opening, const struct target_choice *choice,
                        const struct launch *launch)
{
    bool is_alone = choice->scope == TARGET_PROCESS;
    struct counter_target place = {launch->pid, is_alone ? SCOPE_PROCESS : SCOPE_TREE, true,
                                   choice->cpu_count ? choice->cpus : NULL,
                                   .cpu_count = choice->cpu_count};
    struct counter_set *set = &add_target(opening, NULL, &place)->set;
    /* The kernel detaches counters from a process that gains privileges. */
    if (is_alone && preload_obstacle_of(launch->path) == PRELOAD_PRIVILEGED) {
        counters_close(set);
        counters_decline(set, set->counters, opening->plan, -EPERM);
    }
}

/* Counts of only a part would pass for the whole. */
static void require_all(const GArray *targets, const struct target_choice *choice, pid_t child)
{
    bool is_full = false, is_denied = false;
    for (guint i = 0; i < targets->len; i++) {
        const struct target *target = &g_array_index(targets, struct target, i);
        is_full |= has_error(target, -EMFILE) || has_error(target, -ENFILE);
        is_denied |= targets_are_system_wide(choice) && has_error(target, -EACCES);
    }
    if (!is_full && !is_denied)
        return;
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    struct rlimit descriptors;
    getrlimit(RLIMIT_NOFILE, &descriptors);
    if (is_full)
        fail("there is a counter for each event on each CPU or thread, and the limit of %ju "
             "descriptors leaves no room\ncount fewer events, or raise `ulimit -Hn`",
             (uintmax_t)descriptors.rlim_max);
    fail("cannot count the whole system: that takes root, CAP_PERFMON, or "
         "kernel.perf_event_paranoid at 0 or lower\n"
         "leave out -a and -C to count the command's own processes, on each CPU if you wish");
}

GArray *targets_open(const struct target_choice *choice, const struct launch *launch)
{
    struct opening opening = {g_array_new(FALSE, FALSE, sizeof(struct target)),
                              &launch->setup->plan};
    g_array_set_clear_func(opening.targets, clear_target);
    if (choice->scope == TARGET_THREADS)
        folder_each("/proc", add_process, &opening);
    else if (choice->scope == TARGET_CPUS)
        add_cpus(&opening, choice);
    else
        add_command(&opening, choice, launch);
    /* A process's record says what it lacks, as the shim's would. */
    if (choice->scope != TARGET_PROCESS)
        require_all(opening.targets, choice, launch->pid);
    return opening.targets;
}

void targets_read(GArray *targets)
{
    for (guint i = 0; i < targets->len; i++)
        counters_read(&g_array_index(targets, struct target, i).set);
}

void targets_read_names(GArray *targets)
{
    for (guint i = 0; i < targets->len; i++)
        read_name(&g_array_index(targets, struct target, i));
}

/* CPUs are read one after another, so a difference of their times can look like multiplexing. Only
 * their totals since the start tell for sure. */
struct counter *target_take_counts(struct target *target)
{
    struct counter *fresh = g_memdup2(target->set.counters, counter_count(target) * sizeof *fresh);
    size_t codes = target->set.plan->count;
    for (size_t code = 0; code < codes; code++) {
        struct raw_count total = counters_total(&target->set, code).count;
        for (size_t i = code; i < counter_count(target); i += codes) {
            struct raw_count now = fresh[i].count, before = target->taken[i];
            fresh[i].count =
                (struct raw_count){now.value - before.value, now.enabled_ns - before.enabled_ns,
                                   now.running_ns - before.running_ns};
            if (total.running_ns >= total.enabled_ns)
                fresh[i].count.enabled_ns = fresh[i].count.running_ns;
            target->taken[i] = now;
        }
    }
    return fresh;
}
