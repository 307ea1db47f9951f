/* From loose lines to processes: who ran what, who started whom, and what is missing. */
#pragma once

#include "records/model.h"
#include "support/pool.h"

struct process_tree {
    struct pool *pool;
    GPtrArray *programs, *readings;
    GArray *processes; /* starts empty */
    uint64_t run;      /* the only one to keep, or 0 */
    GArray *runs;      /* for nested_runs_join() */
};

/* Sorts the programs and readings, drops those given twice, adds the programs that were
 * started but left no record, and fills in the processes. */
void process_tree_build(const struct process_tree *tree, GPtrArray *spawns);

/* NULL if it is not among them. */
const struct process *processes_find(const GArray *processes, uint64_t id);

/* The program that started it, in its own process or its parent's; NULL if none is recorded. */
const struct program *program_launcher(const struct program *program);
/* When it did so, on the monotonic clock. */
uint64_t program_launch_us(const struct program *program);
