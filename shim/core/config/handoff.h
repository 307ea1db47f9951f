/* PRETALLY_RUN: what a process tells the programs that it starts. Its content is private. */
#pragma once

#include "core/config/settings.h"

#include <sys/types.h>

#define HANDOFF_VARIABLE "PRETALLY_RUN"
#define LIBRARY_NAME "libpretally.so"

/* A program that finds its own pid here continues that process after an exec. Any other is a new
 * process, and a descendant of it. */
struct handoff {
    uint64_t run; /* 0 until a process or `pretally run` starts one */
    uint64_t repeat;
    uint64_t epoch_us; /* the date from which the run's intervals are counted */
    uint64_t id;
    uint64_t parent;
    uint64_t pid;
    uint64_t next_program;
    uint64_t counted_outside; /* by `pretally run`, so that this pid must not count itself */
    uint64_t inode;           /* of the process's record */
    uint64_t topology;        /* the fingerprint of a machine whose topology is in the folder */
    uint64_t machine;         /* the fingerprint of the machine that `plan` was made on */
    uint64_t sandboxed;       /* a seccomp filter would kill a process for starting to count */
    uint64_t sampler;         /* the pid of a `run` that samples this process from outside */
    uint64_t paced;           /* names the socket of a `versus` that keeps this side in step */
    uint64_t simulated;       /* the events of a `run --simulate`, as in record/simulation.h */
    const char *cpu_model;    /* of that machine; not from `env`, whose output may travel */
    const char *record;       /* the name of the process's record in the folder */
    const char *plan;         /* the events' codes, when finding them took a lookup */
    const char *left_out;     /* the chain of record/left_out.h */
};

/* Adds the variable's value. */
void handoff_encode(struct text *text, const struct handoff *handoff,
                    const struct settings *settings);

/* Where the value can be cut at the cost of `left_out` alone; NULL if it has none. */
char *handoff_optional_end(char *value);

/* Fills both from the value. False, with both untouched, if it is not one of ours. */
bool handoff_decode(const char *value, struct handoff *handoff, struct settings *settings);

/* The run that a value belongs to, or 0. */
uint64_t handoff_run_of(const char *value);
