#include "collect/outside/own_usage.h"

#include "core/base/sys.h"
#include "core/record/record_lines.h"

#include <glib.h>
#include <unistd.h>

struct zombie_usage zombie_usage_read(pid_t pid)
{
    /* Counted from the field after the name. */
    enum { MINOR_FAULTS = 9, MAJOR_FAULTS = 11, USER_TICKS = 14, SYSTEM_TICKS = 15 };
    struct zombie_usage zombie = {0};
    clockid_t clock;
    if (clock_getcpuclockid(pid, &clock) == 0)
        zombie.own_cpu_us = sys_clock_us(clock);
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", pid);
    g_autofree char *stat = NULL;
    if (!g_file_get_contents(path, &stat, NULL, NULL) || !strrchr(stat, ')'))
        return zombie;
    g_auto(GStrv) fields = g_strsplit(strrchr(stat, ')'), " ", -1);
    if (g_strv_length(fields) <= SYSTEM_TICKS)
        return zombie;
    uint64_t tick_us = G_USEC_PER_SEC / (uint64_t)sysconf(_SC_CLK_TCK);
    zombie.waited_for = (struct usage){{
        [USAGE_MINOR_FAULTS] = g_ascii_strtoull(fields[MINOR_FAULTS], NULL, 10),
        [USAGE_MAJOR_FAULTS] = g_ascii_strtoull(fields[MAJOR_FAULTS], NULL, 10),
        [USAGE_USER_US] = g_ascii_strtoull(fields[USER_TICKS], NULL, 10) * tick_us,
        [USAGE_SYSTEM_US] = g_ascii_strtoull(fields[SYSTEM_TICKS], NULL, 10) * tick_us,
    }};
    return zombie;
}

struct usage own_usage(const struct zombie_usage *zombie, const struct rusage *tree)
{
    struct usage usage = usage_from_rusage(tree);
    struct rusage ours;
    getrusage(RUSAGE_SELF, &ours);
    /* The peak may be our own, from before the exec. */
    if (tree->ru_maxrss <= ours.ru_maxrss)
        usage.fields[USAGE_PEAK_RSS_BYTES] = RECORD_UNKNOWN;
    if (zombie->waited_for.fields[USAGE_MINOR_FAULTS] == 0)
        return usage;
    for (size_t i = 0; i < USAGE_FIELD_COUNT; i++)
        usage.fields[i] =
            i > USAGE_MAJOR_FAULTS
                ? RECORD_UNKNOWN
                : usage.fields[i] - MIN(usage.fields[i], zombie->waited_for.fields[i]);
    /* The children's times were rounded down to ticks, and the rest would be counted twice. */
    uint64_t *user = &usage.fields[USAGE_USER_US], *system = &usage.fields[USAGE_SYSTEM_US];
    if (zombie->own_cpu_us && zombie->own_cpu_us < *user + *system) {
        *user = (uint64_t)((double)*user / (double)(*user + *system) * (double)zombie->own_cpu_us);
        *system = zombie->own_cpu_us - *user;
    }
    return usage;
}
