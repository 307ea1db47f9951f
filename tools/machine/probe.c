#include "machine/probe.h"

#include "core/config/settings.h"
#include "core/events/events.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static bool kills_a_child(void)
{
    signal(SIGCHLD, SIG_DFL);
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_DUMPABLE, 0);
        counters_open_event(NULL, 0, -1, -1);
        _exit(0);
    }
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && WIFSIGNALED(status);
}

bool probe_is_fatal(void)
{
    static int fatal = -1;
    if (fatal < 0)
        fatal = kills_a_child();
    return fatal;
}

static struct probe take_event(const struct counter_set *set, size_t *index)
{
    struct event_total event = counters_next_event(set, index);
    struct counter sum = event.sum;
    return (struct probe){g_intern_string(event.code->name),
                          sum.error ? counters_explain(event.code, sum.error)
                                    : (struct count_absence){STATUS_COUNTED, NULL},
                          event.code->problem,
                          sum.error,
                          sum.user_only,
                          sum.count.running_ns < sum.count.enabled_ns && !event.one_core_type,
                          event.one_core_type,
                          sum.count};
}

GArray *probe_plan(const struct event_plan *plan, const struct probe_work *work)
{
    struct counter_target target = {.scope = SCOPE_PROCESS};
    if (work && work->cpu_count > 0) {
        target.cpus = work->cpus;
        target.cpu_count = work->cpu_count;
    }
    g_autofree struct counter *storage = g_new(struct counter, counters_needed(plan, &target));
    struct counter_set set;
    if (probe_is_fatal())
        counters_decline(&set, storage, plan, -EPERM);
    else
        counters_open(&set, storage, plan, &target);
    counters_enable(&set);
    if (work)
        work->run(work->context);
    counters_read(&set);
    GArray *probes = g_array_new(FALSE, FALSE, sizeof(struct probe));
    for (size_t i = 0; i < plan->count;) {
        struct probe probe = take_event(&set, &i);
        g_array_append_val(probes, probe);
    }
    counters_close(&set);
    return probes;
}

GArray *probe_list(const char *list, const char *presets, const struct probe_work *work)
{
    static char memory[SETTINGS_ARENA_SIZE];
    struct arena arena = {memory, memory + sizeof memory};
    struct event_plan plan;
    TEXT_ON_STACK(unheard, 1);
    events_resolve(&plan, list, &(struct event_sources){&arena, presets, "/sys"}, &unheard);
    return probe_plan(&plan, work);
}

struct probe probe_event(const char *name)
{
    g_autoptr(GArray) probes = probe_list(name, NULL, NULL);
    return g_array_index(probes, struct probe, 0);
}
