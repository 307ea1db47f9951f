#include "launch/outside.h"

#include "core/file_pattern.h"
#include "core/files.h"
#include "core/record_lines.h"
#include "core/sys.h"
#include "core/topology.h"
#include "launch/preloadable.h"
#include "support/messages.h"

#include <errno.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LINES_SIZE = 8 * 1024 * 1024 };

struct outside {
    const struct setup *setup;
    pid_t pid;
    struct line_owner owner;
    struct counter_set counters;
    struct text lines;
    FILE *record;
    struct usage waited_for; /* by the command: its children's, as far as /proc tells */
    uint64_t own_cpu_us;     /* 0 if unknown */
};

static FILE *create_record(const struct outside *outside, const char *exe, uint64_t date_us)
{
    const struct setup *setup = outside->setup;
    TEXT_ON_STACK(pattern, 2 * SETTING_LONGEST_VALUE);
    TEXT_ON_STACK(unheard, 1);
    file_pattern_prepare(&pattern, settings_get(&setup->settings, SETTING_FILE),
                         &(struct pattern_facts){exe, setup->machine.host, setup->environment},
                         &unheard);
    const uint64_t suffixes[] = {0, outside->owner.id};
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        TEXT_ON_STACK(path, 2 * SETTING_LONGEST_VALUE);
        text_add_all(&path, settings_get(&setup->settings, SETTING_DIR), "/");
        file_pattern_finish(&path, pattern.data, outside->pid, date_us, suffixes[i]);
        FILE *record = fopen(path.data, "wxe");
        if (record)
            return record;
    }
    fail("cannot write a record to %s: %s\nname a writable folder with -o DIR",
         settings_get(&setup->settings, SETTING_DIR), g_strerror(errno));
}

static void write_lines(struct outside *outside)
{
    fwrite(outside->lines.data, 1, outside->lines.length, outside->record);
    fflush(outside->record);
    text_truncate(&outside->lines, 0);
}

static void write_start(struct outside *outside, const char *path, char *const *argv)
{
    const struct setup *setup = outside->setup;
    g_autofree char *buffer = g_malloc(LINES_SIZE);
    struct text program = text_over(buffer, LINES_SIZE);
    line_add_program(&program, &setup->machine, path_base_name(path), path, argv, &setup->settings);
    TEXT_ON_STACK(variables, RECORD_MOST_VARIABLE_BYTES);
    line_add_variables(&variables, setup->environment, &setup->settings);
    bool wants_more = strcmp(settings_get(&setup->settings, SETTING_SPLIT), "thread") == 0 ||
                      strcmp(settings_get(&setup->settings, SETTING_SAMPLE), "off") != 0;
    struct start_line start = {
        outside->owner,
        0,
        setup->handoff.run,
        setup->handoff.repeat,
        outside->pid,
        getpid(),
        "outside",
        program.data,
        variables.data,
        outside->counters.cpus ? "cpu" : NULL,
        wants_more ? "a command that is counted from outside has no threads' counts or samples"
                   : NULL,
        .epoch_us = setup->handoff.epoch_us,
        .date_us = (uint64_t)g_get_real_time(),
        .time_us = (uint64_t)g_get_monotonic_time()};
    start.usage.fields[USAGE_PEAK_RSS_BYTES] = RECORD_UNKNOWN;
    outside->record = create_record(outside, path_base_name(path), start.date_us);
    line_add_start(&outside->lines, &start, &outside->counters);
    for (size_t i = 0; outside->counters.cpus && i < outside->counters.cpu_count; i++)
        topology_add_line(&outside->lines, setup->machine.host, outside->counters.cpus[i], "/sys");
    write_lines(outside);
}

static void write_reading(struct outside *outside, struct reading_line reading)
{
    counters_read(&outside->counters);
    reading.owner = outside->owner;
    reading.time_us = (uint64_t)g_get_monotonic_time();
    line_add_reading(&outside->lines, &reading, &outside->counters);
    write_lines(outside);
}

static void on_tick(void *outside)
{
    struct reading_line reading = {.reason = REASON_INTERVAL};
    for (size_t i = 0; i < USAGE_FIELD_COUNT; i++)
        reading.usage.fields[i] = RECORD_UNKNOWN;
    write_reading(outside, reading);
}

static void note_children(void *context)
{
    /* Counted from the field after the name. */
    enum { MINOR_FAULTS = 9, MAJOR_FAULTS = 11, USER_TICKS = 14, SYSTEM_TICKS = 15 };
    struct outside *outside = context;
    clockid_t clock;
    if (clock_getcpuclockid(outside->pid, &clock) == 0)
        outside->own_cpu_us = sys_clock_us(clock);
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", outside->pid);
    g_autofree char *stat = NULL;
    if (!g_file_get_contents(path, &stat, NULL, NULL) || !strrchr(stat, ')'))
        return;
    g_auto(GStrv) fields = g_strsplit(strrchr(stat, ')'), " ", -1);
    if (g_strv_length(fields) <= SYSTEM_TICKS)
        return;
    uint64_t tick_us = G_USEC_PER_SEC / (uint64_t)sysconf(_SC_CLK_TCK);
    outside->waited_for = (struct usage){{
        [USAGE_MINOR_FAULTS] = g_ascii_strtoull(fields[MINOR_FAULTS], NULL, 10),
        [USAGE_MAJOR_FAULTS] = g_ascii_strtoull(fields[MAJOR_FAULTS], NULL, 10),
        [USAGE_USER_US] = g_ascii_strtoull(fields[USER_TICKS], NULL, 10) * tick_us,
        [USAGE_SYSTEM_US] = g_ascii_strtoull(fields[SYSTEM_TICKS], NULL, 10) * tick_us,
    }};
}

/* wait4() gives the whole tree's, and a peak that may be our own from before the exec. */
static struct usage own_usage(const struct outside *outside, const struct rusage *tree)
{
    struct usage usage = usage_from_rusage(tree);
    struct rusage ours;
    getrusage(RUSAGE_SELF, &ours);
    if (tree->ru_maxrss <= ours.ru_maxrss)
        usage.fields[USAGE_PEAK_RSS_BYTES] = RECORD_UNKNOWN;
    if (outside->waited_for.fields[USAGE_MINOR_FAULTS] == 0)
        return usage;
    for (size_t i = 0; i < USAGE_FIELD_COUNT; i++)
        usage.fields[i] =
            i > USAGE_MAJOR_FAULTS
                ? RECORD_UNKNOWN
                : usage.fields[i] - MIN(usage.fields[i], outside->waited_for.fields[i]);
    /* The children's times were rounded down to ticks, and the rest would be counted twice. */
    uint64_t *user = &usage.fields[USAGE_USER_US], *system = &usage.fields[USAGE_SYSTEM_US];
    if (outside->own_cpu_us && outside->own_cpu_us < *user + *system) {
        *user = (uint64_t)((double)*user / (double)(*user + *system) * (double)outside->own_cpu_us);
        *system = outside->own_cpu_us - *user;
    }
    return usage;
}

struct child_outcome outside_count(const struct setup *setup, struct child *child, uint64_t id,
                                   const char *path, char *const *argv)
{
    g_autofree char *buffer = g_malloc(LINES_SIZE);
    struct outside outside = {setup, child->pid, {id, 0}, .lines = text_over(buffer, LINES_SIZE)};
    struct counter_target target = {child->pid, SCOPE_PROCESS, .enable_on_exec = true};
    g_autofree int *cpus = g_new(int, TOPOLOGY_MOST_CPUS);
    if (strcmp(settings_get(&setup->settings, SETTING_SPLIT), "cpu") == 0) {
        target.cpu_count = topology_list_cpus(cpus, "/sys");
        target.cpus = target.cpu_count ? cpus : NULL;
    }
    g_autofree struct counter *storage =
        g_new(struct counter, counters_needed(&setup->plan, &target));
    /* The kernel detaches counters from a process that gains privileges. */
    if (preload_obstacle_of(path) == PRELOAD_PRIVILEGED)
        counters_decline(&outside.counters, storage, &setup->plan, -EPERM);
    else
        counters_open(&outside.counters, storage, &setup->plan, &target);
    write_start(&outside, path, argv);

    child_release(child);
    struct child_watch watch = {settings_number(&setup->settings, SETTING_INTERVAL) * 1000, on_tick,
                                note_children, &outside};
    struct child_outcome outcome = child_wait(child, &watch);
    bool killed = WIFSIGNALED(outcome.status);
    write_reading(&outside, (struct reading_line){.reason = killed ? REASON_SIGNAL : REASON_EXIT,
                                                  .code = killed ? WTERMSIG(outcome.status)
                                                                 : WEXITSTATUS(outcome.status),
                                                  .usage = own_usage(&outside, &outcome.usage)});
    counters_close(&outside.counters);
    fclose(outside.record);
    return outcome;
}
