/* The lines of code that the linker dropped. It leaves them at address 0, from where they reach
 * over live code, and libdw sorts them in among that code's lines. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* `table` is one unit's part of .debug_line, and `size` what is left of that section. Sequences
 * that start below `code_start` are moved to where there is no code. */
void dropped_lines_move_away(uint8_t *table, size_t size, uint64_t code_start);
