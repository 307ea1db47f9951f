/* A binary as a running process has it in memory, for when its file is out of reach. */
#pragma once

#include "core/record/sample_record.h"

/* A descriptor of an ELF file with the exported symbols and the call frames, or -1. */
int loaded_image_open(uint32_t pid, const struct mapping *mapping);
