/* The names of record files: the `file` setting's % patterns. */
#pragma once

#include "core/base/text.h"

#include <sys/types.h>

struct pattern_values {
    const char *program;
    const char *host;
    char *const *envp;
};

/* Fills in all but the pid and the time, which a forked child needs afresh without reading an
 * environment that may be changing. On a mistake, returns false and explains it in `why`. */
bool file_pattern_prepare(struct text *prepared, const char *pattern,
                          const struct pattern_values *values, struct text *why);

/* Adds the file's name. A non-zero `suffix` goes before the extension, for a name that is taken. */
void file_pattern_finish(struct text *name, const char *prepared, pid_t pid, uint64_t date_us,
                         uint64_t suffix);
