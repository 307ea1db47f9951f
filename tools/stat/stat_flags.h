/* perf stat's command line. */
#pragma once

#include "collect/outside/tasks.h"
#include "collect/setup.h"
#include "stat/perf.h"
#include "stat/stat_control.h"

struct stat_flags {
    char *const *command; /* may be empty */
    struct setup_flags setup;
    struct perf_style style;
    char *key; /* what the rows are grouped by */
    const char *output;
    bool append;
    int log_fd; /* where the counts go without `output` */

    bool all_cpus;
    const char *cpu_list;
    const char *task_list; /* as -p or -t gave it, or NULL */
    struct tasks tasks;
    bool no_inherit;

    unsigned detail; /* the number of -d */
    bool is_null;
    bool all_user, all_kernel;
    const char *cpu_type;

    unsigned repeats;
    const char *pre, *post;
    uint64_t interval_ms, interval_count, timeout_ms;
    int64_t delay_ms; /* -1 to wait for an order */
    struct stat_control control;
};

/* Ends with status 2 on a mistake, or on a flag of perf's that we lack. */
void stat_flags_parse(struct stat_flags *flags, char **argv);

static inline bool stat_flags_are_system_wide(const struct stat_flags *flags)
{
    return flags->all_cpus || flags->cpu_list;
}

/* A thread can be counted from its start only from inside. */
static inline bool stat_flags_take_shim(const struct stat_flags *flags)
{
    return strcmp(flags->key, "thread") == 0 && !flags->all_cpus && !flags->task_list;
}

/* Whether CSV or JSON goes to stderr, where a message of ours would be in a script's way. */
bool stat_flags_share_stderr_with_a_parser(const struct stat_flags *flags);

/* The online CPUs that -C names, or all of them, in order. Returns their number. */
size_t stat_flags_cpus(const struct stat_flags *flags, int *cpus);
