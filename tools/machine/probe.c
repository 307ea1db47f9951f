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

/* Takes all the parts that one event has on a hybrid CPU. */
static struct probe take_event(const struct counter_set *set, size_t *index)
{
    const struct event_code *codes = set->plan->codes, *code = &codes[*index];
    struct counter sum = set->counters[(*index)++];
    for (; *index < set->plan->count && codes[*index].name == code->name; ++*index)
        counter_add_part(&sum, &set->counters[*index]);
    bool falls_short = sum.count.running_ns < sum.count.enabled_ns;
    return (struct probe){g_intern_string(code->name),
                          sum.error ? counters_explain(code, sum.error)
                                    : (struct count_absence){STATUS_COUNTED, NULL},
                          code->problem,
                          sum.error,
                          sum.user_only,
                          falls_short && !(code->flags & EVENT_ONE_CORE_TYPE),
                          sum.count.value};
}

GArray *probe_plan(const struct event_plan *plan)
{
    struct counter storage[G_N_ELEMENTS(plan->codes)];
    struct counter_set set;
    if (probe_is_fatal())
        counters_decline(&set, storage, plan, -EPERM);
    else
        counters_open(&set, storage, plan, &(struct counter_target){.scope = SCOPE_PROCESS});
    counters_enable(&set);
    counters_read(&set);
    GArray *probes = g_array_new(FALSE, FALSE, sizeof(struct probe));
    for (size_t i = 0; i < plan->count;) {
        struct probe probe = take_event(&set, &i);
        g_array_append_val(probes, probe);
    }
    counters_close(&set);
    return probes;
}

GArray *probe_list(const char *list, const char *presets)
{
    static char memory[SETTINGS_ARENA_SIZE];
    struct arena arena = {memory, memory + sizeof memory};
    struct event_plan plan;
    TEXT_ON_STACK(unheard, 1);
    events_resolve(&plan, list, &(struct event_sources){&arena, presets, "/sys"}, &unheard);
    return probe_plan(&plan);
}

struct probe probe_event(const char *name)
{
    g_autoptr(GArray) probes = probe_list(name, NULL);
    return g_array_index(probes, struct probe, 0);
}
