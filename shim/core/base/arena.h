/* Memory that lasts as long as its owner: strings are packed, so that few pages are touched. */
#pragma once

#include "core/base/text.h"

struct arena {
    char *next;
    char *end;
};

/* Builds in the arena's free space. Nothing else may use the arena until arena_keep(). */
struct text arena_text(struct arena *arena);
const char *arena_keep(struct arena *arena, const struct text *text);
const char *arena_copy(struct arena *arena, struct span span);
/* NULL when the arena is full. */
void *arena_take(struct arena *arena, size_t size);
