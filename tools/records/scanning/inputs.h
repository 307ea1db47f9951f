/* The files that a list of PATHs stands for, cut into pieces of work. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

struct input_piece {
    const char *folder; /* NULL for a file that was named itself */
    const char *const *names;
    size_t name_count;
    /* Of a large file, the lines that start in this range. `end` is 0 for all the rest. */
    off_t begin, end;
};

struct inputs {
    GArray *pieces;
    GPtrArray *name_lists;
    GStringChunk *names;
};

/* A folder's files are taken in the order of their names, less the hidden ones and those that a
 * merge has replaced. The PATH "-" is standard input. */
gboolean inputs_list(struct inputs *inputs, const char *const *paths, GError **error);
void inputs_clear(struct inputs *inputs);
