/* The jitdumps and the perf map that belong to a program. */
#pragma once

#include "symbols/sample_lines.h"

/* Files' dates lag by a tick. */
enum { FILE_CLOCK_LAG_US = 20000 };

struct jit_files {
    struct pool *pool; /* for the events' names and lines */
    GArray *events;    /* of struct code_event */
    GPtrArray *damage; /* new strings: what was skipped */
    /* New strings that may explain a sample without a name. */
    GPtrArray *refusals; /* of a file that is not the program's */
    GPtrArray *absences; /* of a file that another machine may still have */
};

/* A producer announces its dump by mapping it. */
bool path_is_of_jitdump(const char *path);

/* As openat(). Anyone may put a file where these are, so it follows no link and opens no device. */
int jit_file_open(int folder, const char *path);

/* Adds the events up to `until_us`. `mappings` are the program's own. */
void jit_files_read(struct jit_files *files, const struct dataset *dataset,
                    const struct program *program, const GArray *mappings, uint64_t until_us);
