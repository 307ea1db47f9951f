/* The CPUs on which a process may run. Its children inherit them. */
#pragma once

#include "core/machine/topology.h"

#include <sys/types.h>

/* `pid` is 0 for ourselves. Ends with status 2 if the CPU cannot be had. */
void affinity_bind(pid_t pid, int cpu);

/* Ends with status 2 unless we may run on that CPU now. */
void affinity_require(int cpu);
