/* A program's samples, gathered into the smallest parts that a report can tell apart. They are to a
 * table what slices_each() is for counts. */
#pragma once

#include "profile/profile.h"
#include "symbols/sample_lines.h"
#include "table/slices.h"

/* The samples of one place, stack, thread and CPU, between two readings and within one interval. */
struct sample_part {
    struct slice where; /* for the keys; it has no amounts and no usage */
    uint64_t samples;
    uint64_t weight; /* the events that the samples stand for */
};

typedef void sample_visitor(const struct sample_part *part, void *context);

struct sample_reader {
    struct profile *profile;
    /* Of the programs that were sampled on a clock. */
    uint64_t cpu_time_us, sampled_ns;
    uint64_t samples;
    GHashTable *lacking; /* from each place without FULL_DETAIL to its number of samples */
    /* By where they come from: the samples, and those whose stack is cut. */
    struct stack_tally {
        uint64_t samples, cut;
    } stacks[STACK_SOURCE_COUNT];
    uint64_t least_stack_bytes; /* that were copied to be unwound; 0 if none were */
};

struct sample_reader *sample_reader_new(const struct dataset *dataset, bool needs_lines);
void sample_reader_free(struct sample_reader *reader);
void sample_reader_each(struct sample_reader *reader, const struct program *program,
                        sample_visitor *visit, void *context);

/* Refuses records without samples. `asker` is the option that needs them. */
gboolean samples_require(const struct dataset *dataset, const char *asker, GError **error);
