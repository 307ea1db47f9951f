/* The "mapping" lines of what is there already, of which the rings tell nothing. */
#pragma once

#include <stdint.h>

/* Between descriptors_begin() and descriptors_end(). It keeps one descriptor if there is room,
 * since our thread may open none. */
void mappings_open(void);
/* Writes all that are there now. */
void mappings_write_all(uint64_t time_us);
void mappings_close(void);
