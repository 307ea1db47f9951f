/* Where the name of an output leads, and the one guard on what may be written there. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

/* What may be there already, besides an ordinary file that is writable. */
enum output_rule { SPARE_ALL_RECORDS, MAY_REPLACE_MERGED };

/* Refuses a closed descriptor, a read-only file, and a file that holds or may hold records.
 * Every way to open an output applies it; call it before long work too. "-" is standard output. */
gboolean output_guard(const char *path, enum output_rule rule, GError **error);

/* The file at the end of the path's symbolic links, which need not exist. NULL for a stream: a
 * pipe, a device, or an open descriptor such as /dev/stderr, whatever is behind it. */
char *output_file_of(const char *path);

/* A file is emptied first, unless `append`. A stream never is. */
FILE *output_open(const char *path, bool append, GError **error);

/* Sets the error from errno, and returns false. */
gboolean output_refuse(const char *path, GError **error);
