/* Looking a name up in the dynamic symbol table of one loaded object. */
#pragma once

#include <link.h>

/* The current version of the function, or NULL. */
void *exported_function(const struct link_map *object, const char *name);
