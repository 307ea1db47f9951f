/* The runtimes that generate code, and what makes each announce it. */
#pragma once

struct runtime {
    const char *name;
    const char *advice;
    const char *files[4]; /* patterns for the base name of one of its binaries */
};

/* Which runtime a program has, once it has also mapped this file. Both may be NULL for none. */
const struct runtime *runtime_after_mapping(const struct runtime *before, const char *path);
/* NULL for a name that is not among them. */
const struct runtime *runtime_named(const char *name);
