/* The programs that the filter left out between a recorded program and the one before it. Their
 * arguments may be all that names its test. A chain of them travels in the handoff. */
#pragma once

#include "core/base/arena.h"

/* The chain, which may be NULL, with one more program. The earliest give way to it. */
const char *left_out_extend(struct arena *arena, const char *chain, char *const *argv);

/* A key of a start line; nothing for NULL. */
void line_add_left_out(struct text *text, const char *chain);
