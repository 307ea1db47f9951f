/* A small table of numbers, in which each column takes as few bytes as its largest needs. The
 * caller remembers its size. UINT64_MAX takes no more than 0 does. */
#pragma once

#include "support/pool.h"

#include <stdint.h>

struct packed;

/* `numbers` goes row by row. */
const struct packed *packed_new(struct pool *pool, const uint64_t *numbers, size_t rows,
                                size_t columns);
void packed_read_row(const struct packed *packed, size_t row, size_t columns, uint64_t *numbers);
