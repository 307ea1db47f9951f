/* The topology that a report needs for counts or samples by CPU. */
#pragma once

#include <stddef.h>

/* Into the record, unless an ancestor on this machine has put it into the same folder. */
void topology_lines_write(const int *cpus, size_t count);
