/* Names for common lists of events. */
#pragma once

#include "core/base/arena.h"

/* The presets of config/presets.ini, as a table setting stores them. */
const char *events_builtin_presets(struct arena *arena);
