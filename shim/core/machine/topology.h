/* The machine's CPUs, as sysfs describes them. Labels are worked out later, by the tool. */
#pragma once

#include "core/base/text.h"

enum { TOPOLOGY_MOST_CPUS = 8192 };

/* Stores the numbers of the online CPUs, and returns how many there are. `sysfs` is "/sys". */
size_t topology_list_cpus(int *cpus, const char *sysfs);

/* Adds the "topology" line of one CPU. What sysfs does not say is left out. */
void topology_add_line(struct text *text, const char *host, int cpu, const char *sysfs);
