/* perf stat's command line. */
#pragma once

#include "collect/setup.h"
#include "stat/perf.h"

struct stat_flags {
    char *const *command;
    struct setup_flags setup;
    struct perf_style style;
    char *key; /* what the rows are grouped by */
    const char *output;
    bool append;
    bool all_cpus;
    const char *cpu_list;
    unsigned repeats;
    uint64_t interval_ms;
};

/* Ends with status 2 on a mistake, or on a flag of perf's that we lack. */
void stat_flags_parse(struct stat_flags *flags, char **argv);

static inline bool stat_flags_are_system_wide(const struct stat_flags *flags)
{
    return flags->all_cpus || flags->cpu_list;
}

/* The online CPUs that -C names, or all of them, in order. Returns their number. */
size_t stat_flags_cpus(const struct stat_flags *flags, int *cpus);
