/* perf's text maps, with a line "START SIZE NAME" for each method, to code events. */
#pragma once

#include "symbols/code_event.h"

/* Appends to an array of struct code_event, and counts the cut and corrupt lines that it skips. */
void perf_map_parse(struct span bytes, struct pool *pool, GArray *events, size_t *skipped);
