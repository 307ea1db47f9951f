#include "core/base/arena.h"

/* The arena's last byte is never given away, so a full arena still yields empty strings. */
struct text arena_text(struct arena *arena)
{
    return text_over(arena->next, (size_t)(arena->end - arena->next));
}

const char *arena_keep(struct arena *arena, const struct text *text)
{
    arena->next += text->length + 1 < text->size ? text->length + 1 : text->length;
    return text->data;
}

const char *arena_copy(struct arena *arena, struct span span)
{
    struct text copy = arena_text(arena);
    text_add_span(&copy, span);
    return arena_keep(arena, &copy);
}

void *arena_take(struct arena *arena, size_t size)
{
    char *start = arena->next + (-(uintptr_t)arena->next & 7);
    if (start >= arena->end || size >= (size_t)(arena->end - start))
        return NULL;
    arena->next = start + size;
    return start;
}
