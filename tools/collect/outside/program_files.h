/* Saves the files that name a running program's code, as kept files. */
#pragma once

#include "core/record/sample_record.h"

struct program_files;

struct program_files *program_files_new(uint32_t pid, uint64_t start_us);
/* Runtimes write until they end, so only now are their files kept. `owner` is NULL to keep none. */
void program_files_finish(struct program_files *files, const struct line_owner *owner);

/* Returns whether it is a jitdump or memory. */
bool program_files_see_mapping(struct program_files *files, const struct mapping *mapping);
/* Only binaries that a sample or its callers fall in are kept. `pid` is the sample's. Returns
 * whether that is all that there is to do for the mapping. */
bool program_files_see_use(struct program_files *files, uint32_t pid,
                           const struct mapping *mapping);
