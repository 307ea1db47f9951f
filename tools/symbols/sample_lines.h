/* One program's sampling lines, from a dataset that was read with NEEDS_SAMPLES. */
#pragma once

#include "records/dataset.h"
#include "symbols/code_event.h"

enum stack_source {
    NO_STACKS,
    UNWOUND_STACKS,
    FRAME_POINTER_STACKS,
    SIMULATED_STACKS,
    STACK_SOURCE_COUNT
};

/* How the program was sampled. */
struct sampling {
    const char *event; /* NULL if it was not */
    const char *why;   /* NULL, or why it has no samples */
    bool by_run;       /* the shim left it to `run` */
    enum stack_source stacks;
    uint64_t rate_hz, stack_bytes;
    uint64_t until_us; /* when `run` ended, if the program was still there; else 0 */
    /* In the child of a fork: the parent's program, and the number of its next JIT event. */
    uint64_t forked_from, jit_number;
    struct stale_map {
        uint64_t size, date_us, hash;
    } stale_map;
};

/* From all of the program's "sampling" lines. */
struct sampling sampling_of(const struct dataset *dataset, const struct program *program);
/* Whether the program worked on after its `run` had ended. */
bool sampling_ended_early(const struct sampling *sampling, const struct program *program);
/* That of a program that was sampled; else of one where it failed; else one without an event. */
struct sampling sampling_at_best(const struct dataset *dataset);
bool samples_have_stacks(const struct dataset *dataset);
#define SAMPLING_REMEDY "`pretally doctor` says what is wrong; or try run --sample=cpu-clock"

/* Both append to an array of struct code_event, whose strings and lines are in `pool`. The second
 * takes the events that the listener numbered below `below`, and returns how many it missed. */
void mappings_of(const struct dataset *dataset, const struct program *program, struct pool *pool,
                 GArray *events);
uint64_t jit_events_of(const struct dataset *dataset, const struct program *program, uint64_t below,
                       struct pool *pool, GArray *events);

/* All the calls from one function to another between two readings of a simulated program. */
struct recorded_call {
    uint64_t time_us;
    const char *caller, *callee; /* as frame_name() spells them */
    uint64_t weight;             /* with all that they led to */
};

typedef void call_visitor(const struct recorded_call *call, void *context);

/* In no order. A call lasts only for its visit. */
void calls_each(const struct dataset *dataset, const struct program *program, call_visitor *visit,
                void *context);

/* A new table from each thread that was given a name to the last one. */
GHashTable *thread_names_of(const struct dataset *dataset, const struct program *program);
/* The same, from each thread that ran a test to its test. */
GHashTable *thread_tests_of(const struct dataset *dataset, const struct program *program);
