/* Records in memory. Every string is valid UTF-8, and interned: equal strings are equal pointers.
 * A string that the record lacks is NULL, and a number RECORD_UNKNOWN. */
#pragma once

#include "core/record/record.h"

#include <stdbool.h>
#include <stddef.h>

/* Lists of these two end with a NULL name, and are interned too. */
struct variable {
    const char *name;
    const char *value;
};

struct event {
    const char *name;
    const char *why;
    enum count_status status; /* STATUS_COUNTED if it opened */
    int one_core_type;
};

/* Read through records/numbers.h. */
struct packed;

/* What only some readings of a thread have. There can be millions of the others. */
struct thread_details {
    uint64_t born_us; /* 0 if it is as old as its program */
    const char *test; /* that it runs */
};

struct reading {
    uint64_t id;
    uint64_t time_us;
    const struct thread_details *thread; /* may be NULL */
    const char *name;                    /* an exec's target, or the thread's */
    const struct variable *variables;    /* after a test change */
    const char *const *events;           /* of its counts; ends with NULL */
    const struct packed *counts, *usage;
    uint32_t program;
    int cpu, tid;   /* both -1 in a reading of the totals */
    int16_t code;   /* the exit status, the signal or the errno; -1 if unknown */
    uint8_t reason; /* REASON_COUNT for one that we do not know */
    bool target_excluded : 1, target_elsewhere : 1;
};

struct spawn {
    uint64_t id;
    uint64_t time_us;
    const char *exe, *test;
    uint32_t program;
    int pid;
    bool elsewhere;
    bool failed; /* it takes back the line with the same time */
};

/* A program that the filter left out. */
struct left_out {
    const char *exe, *cwd;
    const char *const *arguments;
    const struct variable *variables;
};

/* What many programs have in common, and so is interned. */
struct traits {
    const char *origin, *path, *cpu_model, *label, *test_variables, *split, *problem;
    const char *wrapper; /* a program that ran just before it in its process, and left no record */
    const char *source_file, *output_file; /* of a build tool whose arguments hide them */
    /* Since the last recorded program, or NULL. A NULL `exe` ends it. Only with NEEDS_ARGUMENTS. */
    const struct left_out *left_out;
    uint64_t more_source_files;
    uint64_t epoch_us;
    uint32_t repeat, interval_ms;
};

/* What a process ran from its start or an exec, to its end or the next exec. */
struct program {
    uint64_t id, parent_id, run;
    uint32_t number;
    int pid, ppid;
    bool first_thread_only;
    bool sandboxed;  /* its last reading came as it installed a seccomp filter */
    bool unrecorded; /* known only from what others' lines say of it */
    bool elsewhere;  /* unrecorded here, since it was given another run or folder */
    const char *exe, *host, *test, *cwd;
    const struct traits *traits;
    const char *const *arguments; /* only with NEEDS_ARGUMENTS; not always interned */
    const struct variable *variables;
    const struct event *events;
    uint64_t date_us, time_us;
    const struct spawn *spawn; /* its parent's line about it, or NULL */
    const struct packed *usage;

    struct process *process;
    const struct reading *const *readings; /* by time; a CPU's or thread's precede the totals */
    size_t reading_count;
    const struct reading *end;         /* its exit, signal or exec; NULL if that is missing */
    const struct packed *usage_before; /* the part of its usage that is not its own; may be NULL */
};

struct process {
    uint64_t id;
    const struct process *parent; /* the nearest recorded ancestor, or NULL */
    struct program *const *programs;
    uint32_t program_count;
    bool incomplete;
};

/* For sorting numbers. */
#define COMPARE(left, right) (((left) > (right)) - ((left) < (right)))

static inline bool reading_is_total(const struct reading *reading)
{
    return reading->cpu < 0 && reading->tid < 0;
}

/* That its thread runs, or NULL. */
static inline const char *reading_thread_test(const struct reading *reading)
{
    return reading->thread ? reading->thread->test : NULL;
}

static inline bool program_is_fork(const struct program *program)
{
    return program->traits->origin && __builtin_strcmp(program->traits->origin, "fork") == 0;
}

/* `run` counted it, without the shim. */
static inline bool program_is_outside(const struct program *program)
{
    return program->traits->origin && __builtin_strcmp(program->traits->origin, "outside") == 0;
}

/* `run` sampled it, and it took no preload, so that it has no counts. */
static inline bool program_is_only_sampled(const struct program *program)
{
    return program->traits->origin &&
           __builtin_strcmp(program->traits->origin, ORIGIN_SAMPLED) == 0;
}

static inline bool event_is_simulated(const char *name)
{
    const char *modifiers = name ? __builtin_strrchr(name, ':') : NULL;
    return modifiers && __builtin_strcmp(modifiers, SIMULATED_SUFFIX) == 0;
}

/* Its counts are exact, and its times are Callgrind's. */
static inline bool program_is_simulated(const struct program *program)
{
    return event_is_simulated(program->events[0].name);
}

/* A monotonic time of the program's, as a date. */
static inline uint64_t program_date_us(const struct program *program, uint64_t time_us)
{
    return program->date_us + time_us - program->time_us;
}

static inline const char *variable_value(const struct variable *variables, const char *name)
{
    for (; variables && variables->name; variables++)
        if (__builtin_strcmp(variables->name, name) == 0)
            return variables->value;
    return NULL;
}
