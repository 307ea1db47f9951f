/* What the kernel lets this process count, found by trying. */
#pragma once

#include "core/counters/count_absence.h"
#include "core/counters/counters.h"

#include <glib.h>

struct probe {
    const char *name;
    struct count_absence outcome; /* STATUS_COUNTED, and no reason, if it opened */
    enum event_problem problem;
    int error; /* a negative errno, or one of counters.h */
    bool user_only;
    bool takes_turns; /* with the plan's other events, for lack of registers */
    bool one_core_type;
    struct raw_count count;
};

/* Whether a seccomp filter kills whoever calls perf_event_open. Probes then report EPERM. */
bool probe_is_fatal(void);

/* What to count. Without it, the events run only for a moment. */
struct probe_work {
    void (*run)(void *context);
    void *context;
    const int *cpus; /* to count each apart; NULL for wherever it runs */
    size_t cpu_count;
};

/* A new array with a struct probe for each event of the plan, all opened at once. */
GArray *probe_plan(const struct event_plan *plan, const struct probe_work *work);

/* The same for a list as users write it. The names last as long as the process. */
GArray *probe_list(const char *list, const char *presets, const struct probe_work *work);
/* Its first event. */
struct probe probe_event(const char *name);
