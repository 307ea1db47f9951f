/* Names and lines in executables and shared libraries, through libdw. */
#pragma once

#include "symbols/sample_lines.h"

/* The binaries that were opened lately. Names are interned in `pool`. */
struct native_code;

/* Lines take far more time and memory than symbols. */
struct native_code *native_code_new(struct pool *pool, bool finds_lines);
void native_code_free(struct native_code *code);
/* Between programs. One program's samples go to and fro among its binaries, so those all stay open,
 * as far as the descriptors allow. */
void native_code_trim(struct native_code *code);

/* Fills in the symbol and the line of an address in a file that was mapped at `date_us`. Returns
 * NULL, or why the file at that path cannot be trusted to be the one that ran. */
const char *native_code_find(struct native_code *code, const struct code_event *mapping,
                             uint64_t date_us, uint64_t address, struct code_place *place);
