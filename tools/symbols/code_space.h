/* A program's executable memory at one moment. It listens to code events, whether they come from
 * the kernel, Intel's API, OProfile's, a jitdump or a perf map. */
#pragma once

#include "symbols/code_event.h"

struct code_space;

struct code_space *code_space_new(void);
void code_space_free(struct code_space *space);

/* Events come in the order of time, and must outlast the space. */
void code_space_apply(struct code_space *space, const struct code_event *event);

/* Each member is NULL where there is none. */
struct code_hit {
    const struct code_event *mapping;
    const char *method;
    const struct code_line *line;
    bool is_a_guess; /* a perf map lists other methods at this address too */
};

struct code_hit code_space_find(const struct code_space *space, uint64_t address);
