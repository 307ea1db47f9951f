#include "collect/outside/targets.h"

#include "core/base/files.h"
#include "machine/pmus.h"
#include "machine/preloadable.h"
#include "support/messages.h"

#include <errno.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

enum { MOST_TRIES_TO_ATTACH = 4 };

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

static struct counter_target place_of_task(const struct target_choice *choice, pid_t id)
{
    enum counter_scope scope = choice->scope == TARGET_PROCESS ? SCOPE_PROCESS
                               : choice->no_inherit            ? SCOPE_THREAD
                                                               : SCOPE_TREE;
    return (struct counter_target){
        id, scope, targets_follow_command(choice) && !choice->waits_for_switch,
        choice->cpu_count ? choice->cpus : NULL, .cpu_count = choice->cpu_count};
}

static void add_thread(const struct opening *opening, const struct target_choice *choice, pid_t tid)
{
    struct counter_target place = place_of_task(choice, tid);
    struct target *target = add_target(opening, NULL, &place);
    target->tid = choice->by_thread ? tid : 0;
    read_name(target);
    if (has_error(target, -ESRCH))
        g_array_remove_index(opening->targets, opening->targets->len - 1);
}

static bool has_newcomer(const GArray *before, const GArray *after)
{
    for (guint old = 0, i = 0; i < after->len; i++) {
        pid_t tid = g_array_index(after, pid_t, i);
        while (old < before->len && g_array_index(before, pid_t, old) < tid)
            old++;
        if (old == before->len || g_array_index(before, pid_t, old) != tid)
            return true;
    }
    return false;
}

/* A thread that starts while we attach may or may not inherit counters, and nothing tells which. So
 * we attach again. The whole system is never still, and gets one try. */
static void add_threads(const struct opening *opening, const struct target_choice *choice)
{
    for (int tries = 1;; tries++) {
        g_autoptr(GArray) before = tasks_list_threads(&choice->tasks);
        for (guint i = 0; i < before->len; i++)
            add_thread(opening, choice, g_array_index(before, pid_t, i));
        if (choice->scope == TARGET_THREADS || tries == MOST_TRIES_TO_ATTACH)
            return;
        g_autoptr(GArray) after = tasks_list_threads(&choice->tasks);
        if (!has_newcomer(before, after))
            return;
        g_array_set_size(opening->targets, 0);
    }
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
    struct counter_target place = place_of_task(choice, launch->pid);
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
        is_denied |= choice->scope >= TARGET_CPUS && has_error(target, -EACCES);
    }
    if (!is_full && !is_denied)
        return;
    if (child) {
        kill(child, SIGKILL);
        waitpid(child, NULL, 0);
    }
    struct rlimit descriptors;
    getrlimit(RLIMIT_NOFILE, &descriptors);
    if (is_full)
        fail("there is a counter for each event on each CPU or thread, and the limit of %ju "
             "descriptors leaves no room\ncount fewer events, or raise `ulimit -Hn`",
             (uintmax_t)descriptors.rlim_max);
    fail("cannot count the whole system: that takes root, CAP_PERFMON, or "
         "kernel.perf_event_paranoid at 0 or lower\n%s",
         child ? "leave out -a and -C to count the command's own processes, on each CPU if you wish"
               : "to count only your own work, give a command, or a process with -p");
}

GArray *targets_open(const struct target_choice *choice, const struct launch *launch)
{
    struct opening opening = {g_array_new(FALSE, FALSE, sizeof(struct target)),
                              &launch->setup->plan};
    g_array_set_clear_func(opening.targets, clear_target);
    if (choice->scope == TARGET_THREADS || choice->scope == TARGET_TASKS)
        add_threads(&opening, choice);
    else if (choice->scope == TARGET_CPUS)
        add_cpus(&opening, choice);
    else
        add_command(&opening, choice, launch);
    /* A process's record says what it lacks, as the shim's would. */
    if (choice->scope != TARGET_PROCESS)
        require_all(opening.targets, choice, launch->pid);
    return opening.targets;
}

/* Stopping runs backwards, for the reason that reading does: see counters_enable(). */
void targets_switch(GArray *targets, const char *event, bool on)
{
    for (guint i = 0; i < targets->len; i++) {
        const struct target *target = &g_array_index(targets, struct target, i);
        const struct event_plan *plan = target->set.plan;
        /* An event that is switched by itself has a time that the clock knows nothing of. */
        if (event && target->set.clock)
            target->set.clock->lost = true;
        for (size_t step = 0, count = counters_size(&target->set); step < count; step++) {
            size_t at = on ? step : count - 1 - step;
            int fd = target->set.counters[at].fd.number;
            if (fd >= 0 && (!event || strcmp(event, plan->codes[at % plan->count].name) == 0))
                ioctl(fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
        }
    }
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
