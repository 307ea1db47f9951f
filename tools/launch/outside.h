/* Counting a command that the shim cannot be loaded into, and writing its record for it. */
#pragma once

#include "launch/child.h"
#include "launch/setup.h"

/* The child has not been released. `id` is the one that its descendants take for their parent's. */
struct child_outcome outside_count(const struct setup *setup, struct child *child, uint64_t id,
                                   const char *path, char *const *argv);
