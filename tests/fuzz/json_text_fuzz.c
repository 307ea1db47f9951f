/* Any bytes give a JSON string that Jansson takes, and from which the bytes can be had back. */
#include "core/base/json_text.h"
#include "fuzz.h"

#include <jansson.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = fuzz_arena();
    struct text text = arena_text(&arena);
    json_add_span(&text, (struct span){(const char *)data, size});
    json_t *parsed = json_loads(text.data, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    g_assert_true(json_is_string(parsed));

    g_autoptr(GString) bytes = g_string_new(NULL);
    const char *start = json_string_value(parsed);
    for (const char *at = start; at < start + json_string_length(parsed);) {
        gunichar character = g_utf8_get_char(at);
        if (character >= JSON_RAW_BYTE_BASE + 0x80 && character <= JSON_RAW_BYTE_BASE + 0xFF)
            g_string_append_c(bytes, (char)(character - JSON_RAW_BYTE_BASE));
        else
            g_string_append_unichar(bytes, character);
        at = g_utf8_next_char(at);
    }
    g_assert_true(bytes->len == size && memcmp(bytes->str, data, size) == 0);
    json_decref(parsed);
    return 0;
}
