/* Lookups in an environment array. getenv() finds nothing in our constructor, and bash has its own.
 */
#pragma once

#include <stdbool.h>

/* What follows "name=" in the entry, or NULL if the entry is another variable's. */
const char *environment_entry_value(const char *entry, const char *name);
/* The first entry for the variable, or NULL. `envp` may be NULL. */
char *const *environment_find(char *const *envp, const char *name);
const char *environment_get(char *const *envp, const char *name);
