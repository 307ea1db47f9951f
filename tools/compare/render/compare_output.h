/* Writes a comparison where it was asked for. The path "-" is standard output. */
#pragma once

#include "compare/request.h"

/* Refuses an unknown format, and a path that must not be replaced. Adds to the request what
 * the format needs. */
gboolean compare_output_check(struct compare_request *request, const char *path, GError **error);
/* Whole or not at all. Unless the request names a format, the path's ending chooses. */
gboolean compare_output_write(const struct compare_request *request, const char *path,
                              const struct comparison *comparison, GError **error);
