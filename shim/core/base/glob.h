/* Shell patterns. fnmatch() uses the locale and malloc, which the exec hooks may not. */
#pragma once

#include "core/base/text.h"

/* Whether any pattern of a comma list matches the whole name. Patterns have *, ? and [a-z]. */
bool glob_list_matches(const char *patterns, const char *name);
