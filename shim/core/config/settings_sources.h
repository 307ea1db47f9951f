/* Where settings come from, and which source outranks which. */
#pragma once

#include "core/config/settings.h"

struct settings_sources {
    char *const *envp;
    const char *config;       /* named by a flag; NULL for PRETALLY_CONFIG or the installation's */
    const char *installation; /* the path of libpretally.so, or NULL */
};

/* Applies the file and then the environment over what is there. Mistakes are skipped; the first
 * is explained in `why`, and the result is false. */
bool settings_load(struct settings *settings, const struct settings_sources *sources,
                   struct text *why);
