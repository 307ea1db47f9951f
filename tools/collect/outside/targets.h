/* What the tool counts from outside, and its counters on each: a process, a tree, CPUs or threads.
 */
#pragma once

#include "collect/outside/tasks.h"
#include "collect/watcher.h"
#include "core/counters/counters.h"

struct target_choice {
    enum {
        TARGET_PROCESS, /* the command's own threads; its children count themselves */
        TARGET_TREE,    /* the command and all its descendants */
        TARGET_TASKS,   /* `tasks`, and what they start from now on */
        TARGET_CPUS,    /* everything that runs on `cpus` */
        TARGET_THREADS, /* each thread that the system has at the start */
    } scope;
    const int *cpus;  /* to count each apart */
    size_t cpu_count; /* 0 for none */
    struct tasks tasks;
    bool by_thread;        /* each thread that is there at the start has records of its own */
    bool no_inherit;       /* threads and processes that start later are left out */
    bool waits_for_switch; /* the command's exec does not start the counters */
};

/* Counters with an enabled time of their own. Each gets a record, and so is scaled by itself. */
struct target {
    struct counter_set set;
    struct event_plan *own_plan; /* NULL where it has the setup's */
    struct raw_count *taken;     /* for each counter, what target_take_counts() has given */
    pid_t tid;                   /* 0 unless the choice is by thread */
    char name[32];
};

static inline bool targets_follow_command(const struct target_choice *choice)
{
    return choice->scope <= TARGET_TREE;
}

/* A new array of struct target. Those that follow the command start at its exec. Ends with status 2
 * if only a part of what was chosen could be counted. */
GArray *targets_open(const struct target_choice *choice, const struct launch *launch);
/* Starts or stops the counters of one event, or of all if it is NULL. */
void targets_switch(GArray *targets, const char *event, bool on);
void targets_read(GArray *targets);
void targets_read_names(GArray *targets);

/* A new array of its counters, with what they have counted since the last call. */
struct counter *target_take_counts(struct target *target);
