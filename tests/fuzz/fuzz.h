/* What the libFuzzer targets share. */
#pragma once

#include "core/base/arena.h"

#include <glib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The input up to its first NUL, as a new string. */
char *fuzz_string(const uint8_t *data, size_t size);
/* The path of a file that holds the input until the next call. */
const char *fuzz_file(const uint8_t *data, size_t size);
/* An empty arena of the shim's size, which lasts until the next call. */
struct arena fuzz_arena(void);
