#include "symbols/perf_map.h"

static bool take_hex(struct span *rest, uint64_t *number)
{
    size_t length = 0;
    while (length < rest->length && !g_ascii_isspace(rest->start[length]))
        length++;
    struct span digits = {rest->start, length};
    *rest = span_trim(span_from(*rest, length));
    span_skip(&digits, "0x");
    return span_number(digits, 16, number);
}

void perf_map_parse(struct span bytes, struct pool *pool, GArray *events, size_t *skipped)
{
    span_skip(&bytes, "\xEF\xBB\xBF");
    while (bytes.length > 0) {
        size_t length = bytes.length;
        struct span line = span_take(&bytes, '\n');
        /* A name that lacks its end would pass for another. */
        bool is_cut = line.length == length;
        line = span_trim(line);
        if (line.length == 0)
            continue;
        struct code_event event = {.change = CODE_LISTED};
        if (is_cut || span_has(line, '\0') || !take_hex(&line, &event.address) ||
            !take_hex(&line, &event.size) || event.address + event.size < event.address ||
            line.length == 0) {
            ++*skipped;
            continue;
        }
        event.name = code_name_intern(pool, line);
        g_array_append_val(events, event);
    }
}
