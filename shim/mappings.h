/* "mapping" lines: which file, or what else, is at each executable address. */
#pragma once

#include "core/text.h"

struct mapping {
    uint64_t time_us; /* 0 for one that was there when the program started */
    uint64_t address, size, offset, inode;
    struct span path, build_id;
};

void mapping_write(const struct mapping *mapping);

/* Between descriptors_begin() and descriptors_end(). It keeps one descriptor if there is room,
 * since our thread may open none. */
void mappings_open(void);
/* Writes all that are there now. */
void mappings_write_all(uint64_t time_us);
void mappings_close(void);
