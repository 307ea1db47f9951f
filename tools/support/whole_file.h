/* An output file that appears whole or not at all. */
#pragma once

#include <glib.h>
#include <stdio.h>

struct whole_file {
    FILE *stream;
    char *path;
    char *temporary; /* NULL for a pipe or a device, which is written directly */
};

/* "-" is standard output. */
gboolean whole_file_open(struct whole_file *file, const char *path, GError **error);
/* Puts it in place, or removes it if anything could not be written. */
gboolean whole_file_finish(struct whole_file *file, GError **error);
void whole_file_discard(struct whole_file *file);
