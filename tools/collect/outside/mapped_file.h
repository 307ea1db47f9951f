/* The file behind a mapping of a running process. */
#pragma once

#include "core/record/sample_record.h"

/* A descriptor for reading, or -1. At worst, it has only what was loaded of the file. */
int mapped_file_open(uint32_t pid, const struct mapping *mapping);
