/* What must hold for the events that a reader of JIT files gives. */
#pragma once

#include "fuzz.h"
#include "symbols/code_space.h"
#include "symbols/demangle.h"

/* A method that has just come is found at both its ends, and its texts can go into JSON. */
static inline void check_code_events(const GArray *events, struct pool *pool)
{
    struct code_space *space = code_space_new();
    for (guint i = 0; i < events->len; i++) {
        const struct code_event *event = &g_array_index(events, struct code_event, i);
        code_space_apply(space, event);
        struct code_hit first = code_space_find(space, event->address);
        struct code_hit last = code_space_find(space, event->address + event->size - 1);
        if (event->change != CODE_MOVED && event->size > 0)
            g_assert_true(first.method == event->name && last.method == event->name);
        if (event->name)
            g_assert_true(g_utf8_validate(name_demangled(event->name, pool), -1, NULL));
        if (last.line && last.line->file)
            g_assert_true(g_utf8_validate(last.line->file, -1, NULL));
    }
    code_space_free(space);
}
