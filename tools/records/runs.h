/* The "run" lines: how each run of a command went, as the tool that started it saw it. */
#pragma once

#include "records/json_values.h"

struct run {
    uint64_t id;     /* shared by its repeats */
    uint32_t repeat; /* from 1; 0 if it was not numbered */
    const char *exe, *metrics;
    const char *const *arguments; /* empty if they were not recorded */
    int status;                   /* 0 after a signal */
    int signal;                   /* 0 for none */
    bool interrupted;             /* the tool was asked to stop */
    uint64_t wall_us;
    uint64_t cpu_us; /* of the whole tree; 0 where an outer run that was read has it too */
    /* The rest is from `versus`, as in struct job and struct outcome. */
    uint64_t versus;
    bool together, timed_out;
    uint64_t tests_shared, tests_met;
    const char *valgrind; /* its version, if the run was simulated */
    bool filtered;        /* by `include` or `exclude` */
};

/* A new array of struct run, by id and repeat. With an `only` other than 0, that run's. */
GArray *runs_read(const json_t *lines, uint64_t only, struct pool *pool);
/* After their ids or repeats have changed. */
void runs_sort(GArray *runs);

/* NULL if it is not among them. */
const struct run *runs_find(const GArray *runs, uint64_t id, uint32_t repeat);

/* The `versus` that all of them are rounds of, or 0. */
uint64_t runs_versus(const GArray *runs);

/* A new text with the versions of Valgrind that they ran on; NULL if none was simulated. */
char *runs_list_valgrinds(const GArray *runs);

static inline bool run_was_cut_short(const struct run *run)
{
    return run && (run->signal || run->interrupted || run->timed_out);
}

static inline bool run_failed(const struct run *run)
{
    return run->status || run_was_cut_short(run);
}
