/* Many files to one: every line as it was written, and each only once. */
#pragma once

#include <glib.h>
#include <stdio.h>

struct merge_result {
    size_t starts; /* start lines written */
    size_t sample_lines;
    GPtrArray *damage; /* descriptions; the caller frees it */
};

gboolean merge_paths(const char *const *paths, FILE *output, struct merge_result *result,
                     GError **error);
