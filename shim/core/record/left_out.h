/* The programs that the filter left out between a recorded program and the one before it. They may
 * be all that names its test. A chain of them travels in the handoff. */
#pragma once

#include "core/config/settings.h"

/* The chain, which may be NULL, with the calling program. It is kept in the settings' arena. */
const char *left_out_extend(const char *chain, const char *exe, char *const *argv,
                            char *const *envp, const struct settings *settings);

/* A key of a start line; nothing for NULL, or without the setting `args`. */
void line_add_left_out(struct text *text, const char *chain, const struct settings *settings);
