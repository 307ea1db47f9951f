/* A process's own resource usage, seen from outside. wait4() gives only its whole tree's. */
#pragma once

#include "core/record/record.h"

#include <sys/resource.h>
#include <sys/types.h>

struct zombie_usage {
    struct usage waited_for; /* its children's, as far as /proc tells */
    uint64_t own_cpu_us;     /* 0 if unknown */
};

/* Of a child of ours that has ended, and is not yet reaped. */
struct zombie_usage zombie_usage_read(pid_t pid);

struct usage own_usage(const struct zombie_usage *zombie, const struct rusage *tree);
