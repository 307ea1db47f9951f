/* An output file that appears whole or not at all. */
#pragma once

#include "support/files/output.h"

struct whole_file {
    FILE *stream;
    char *path;
    char *temporary; /* NULL for a stream, which is written directly */
};

/* Applies output_guard(), with SPARE_ALL_RECORDS. "-" is standard output. */
gboolean whole_file_open(struct whole_file *file, const char *path, GError **error);
gboolean whole_file_open_under(enum output_rule rule, struct whole_file *file, const char *path,
                               GError **error);
/* Puts it in place, or removes it if anything could not be written. */
gboolean whole_file_finish(struct whole_file *file, GError **error);
/* The same, but the file that it replaces stays beside it, under the name that `kept` is set to. */
gboolean whole_file_finish_keeping(struct whole_file *file, char **kept, GError **error);
void whole_file_discard(struct whole_file *file);

/* Whether the name is one under which a replaced file is kept: FILE.~1~, FILE.~2~ and so on. */
bool whole_file_is_kept_name(const char *name);
