#include "core/record/left_out.h"

#include "core/base/json_text.h"
#include "core/record/record_lines.h"

/* Each link is a JSON object, and ends with a separator, which JSON would escape. */
enum { MOST_CHAIN_BYTES = 2 * RECORD_MOST_ARGUMENT_BYTES };

const char *left_out_extend(struct arena *arena, const char *chain, char *const *argv)
{
    struct text longer = arena_text(arena);
    text_add_all(&longer, chain ? chain : "", "{");
    line_add_arguments(&longer, argv);
    text_add(&longer, "}" ARGUMENT_SEPARATOR);
    if (longer.overflowed)
        return NULL;
    struct span kept = span_of(arena_keep(arena, &longer));
    while (kept.length > MOST_CHAIN_BYTES)
        span_take(&kept, ARGUMENT_SEPARATOR[0]);
    return kept.length ? kept.start : NULL;
}

void line_add_left_out(struct text *text, const char *chain)
{
    if (!chain)
        return;
    json_add_key(text, "left_out");
    text_add_char(text, '[');
    for (struct span rest = span_of(chain); rest.length > 0;) {
        json_add_comma(text);
        text_add_span(text, span_take(&rest, ARGUMENT_SEPARATOR[0]));
    }
    text_add_char(text, ']');
}
