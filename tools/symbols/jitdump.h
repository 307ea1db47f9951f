/* perf's jitdump format, to code events. */
#pragma once

#include "symbols/code_event.h"

/* Appends to an array of struct code_event, and counts the cut and corrupt records that it skips.
 * Returns NULL, or why the file as a whole cannot be used. */
const char *jitdump_parse(struct span bytes, struct pool *pool, GArray *events, size_t *skipped);
