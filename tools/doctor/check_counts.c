/* The self-test: this machine's PMU counts work whose counts are known. */
#include "doctor/diagnosis.h"

#include "doctor/known_work.h"
#include "machine/probe.h"

#include <inttypes.h>
#include <math.h>

#define SUBJECT "self-test"
#define DISTRUST "do not rely on these counts; compare with `perf stat`, and in a VM ask its host"

/* More than any PMU has registers. */
enum { CROWD = 24 };
enum { MOST_TRIES = 5 };

/* A real CPU counts one more for each interrupt. While events take turns, it changes its speed. */
static const double exact_tolerance = 0.001, scaled_tolerance = 0.2;

static double error_of(struct raw_count count, uint64_t truth)
{
    double factor = MAX(1, (double)count.enabled_ns / (double)count.running_ns);
    return fabs((double)count.value * factor / (double)truth - 1);
}

/* A fault of the PMU is there each time, and a disturbance is not. */
static void check_exact(GArray *findings, const char *event, uint64_t per_turn)
{
    for (int tries = 1;; tries++) {
        struct known_work work = {0};
        g_autoptr(GArray) probes =
            probe_list(event, NULL, &(struct probe_work){known_work_spin, .context = &work});
        const struct probe *probe = &g_array_index(probes, struct probe, 0);
        if (probe->error || probe->takes_turns || probe->one_core_type)
            return;
        bool is_right = error_of(probe->count, per_turn * work.turns) <= exact_tolerance;
        if (!is_right && tries < MOST_TRIES)
            continue;
        findings_add(findings, is_right ? FINDING_OK : FINDING_PROBLEM, SUBJECT,
                     is_right ? NULL : DISTRUST, "a loop of %" PRIu64 " %s reads %" PRIu64,
                     per_turn * work.turns, event, probe->count.value);
        return;
    }
}

/* The hardest case for a kernel: threads that end, on different CPUs, each counted apart. */
static GArray *probe_crowd(struct known_work *work)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (int i = 0; i < CROWD; i++)
        g_string_append_printf(list, "instructions/name=%d/u,", i);
    int cpus[KNOWN_THREADS];
    size_t cpu_count = known_work_choose_cpus(cpus);
    return probe_list(list->str, NULL,
                      &(struct probe_work){known_work_in_threads, work, cpus, cpu_count});
}

static void check_scaled(GArray *findings)
{
    /* One more event gets its first turn with each tick. */
    struct known_work work = {.ticks = CROWD * 3 / 2};
    g_autoptr(GArray) probes = probe_crowd(&work);
    double worst = 0;
    int counted = 0, scaled = 0;
    for (guint i = 0; i < probes->len; i++) {
        const struct probe *probe = &g_array_index(probes, struct probe, i);
        if (probe->error || probe->count.running_ns == 0)
            continue;
        counted++;
        scaled += probe->count.running_ns < probe->count.enabled_ns;
        worst = MAX(worst, error_of(probe->count, 2 * work.turns));
    }
    bool is_close = worst <= scaled_tolerance;
    if (counted < CROWD)
        findings_add(findings, FINDING_LIMIT, SUBJECT, "count fewer hardware events in one run",
                     "of %d events at once, %d never got a register", CROWD, CROWD - counted);
    else
        findings_add(findings, is_close ? FINDING_OK : FINDING_LIMIT, SUBJECT,
                     is_close ? NULL : "count no more hardware events than the PMU has registers",
                     "of %d events at once, %d were scaled, and the worst is off by %.2f%%", CROWD,
                     scaled, 100 * worst);
}

void diagnose_counts(GArray *findings)
{
    check_exact(findings, "instructions:u", 2);
    check_exact(findings, "branches:u", 1);
    check_scaled(findings);
}

/* Each by itself, so that none has to wait for a register. */
static bool stays_zero(const struct event_plan *plan, size_t first, size_t end)
{
    g_autofree struct event_plan *alone = g_new0(struct event_plan, 1);
    for (size_t i = first; i < end; i++) {
        alone->codes[alone->count] = plan->codes[i];
        alone->codes[alone->count++].group = 0;
    }
    g_autoptr(GArray) probes = probe_plan(alone, &(struct probe_work){.run = known_work_stumble});
    const struct probe *probe = &g_array_index(probes, struct probe, 0);
    return !probe->error && probe->count.running_ns > 0 && probe->count.value == 0;
}

void diagnose_silent_events(GArray *findings, const struct event_plan *plan)
{
    g_autofree char *names = NULL;
    for (size_t first = 0, end = 0; first < plan->count; first = end) {
        while (end < plan->count && plan->codes[end].name == plan->codes[first].name)
            end++;
        if (event_takes_register(&plan->codes[first]) && stays_zero(plan, first, end))
            option_append(&names, plan->codes[first].name);
    }
    if (names)
        findings_add(findings, FINDING_LIMIT, "events",
                     "unless it is rare, check its code, and in a VM the host's PMU event filter",
                     "opened, but read 0 on work that misses caches and branches: %s", names);
}
