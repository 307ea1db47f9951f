/* pretally.ini, read without malloc, stdio or the locale. */
#pragma once

#include "core/config/settings.h"

enum { CONFIG_LONGEST_LINE = 4096, CONFIG_LARGEST_FILE = 256 * 1024 };

/* Applies the file, except to the settings marked in `outranked` (which may be NULL). Lines with
 * mistakes are skipped; the first is explained in `why`, and the result is false. */
bool config_file_read(struct settings *settings, const char *path, const bool *outranked,
                      struct text *why);

/* The same for a file's content; `name` is for messages. */
bool config_parse(struct settings *settings, const char *name, struct span content,
                  const bool *outranked, struct text *why);
