#include "core/base/json_text.h"

/* The length of the well-formed multi-byte character that starts the span, or 0. */
static size_t character_length(struct span span)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)span.start;
    size_t length = bytes[0] >= 0xF0 ? 4 : bytes[0] >= 0xE0 ? 3 : 2;
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4 || length > span.length)
        return 0;
    uint32_t code = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    bool reserved = code >= JSON_RAW_BYTE_BASE + 0x80 && code <= JSON_RAW_BYTE_BASE + 0xFF;
    return code < smallest[length] || code > 0x10FFFF || surrogate || reserved ? 0 : length;
}

static size_t plain_length(struct span span)
{
    size_t length = 0;
    while (length < span.length) {
        unsigned char byte = (unsigned char)span.start[length];
        size_t step = byte >= 0x80 ? character_length(span_from(span, length))
                                   : byte >= ' ' && byte != '"' && byte != '\\' && byte != 0x7F;
        if (step == 0)
            break;
        length += step;
    }
    return length;
}

void json_add_span(struct text *text, struct span value)
{
    text_add_char(text, '"');
    for (;;) {
        size_t plain = plain_length(value);
        text_add_bytes(text, value.start, plain);
        if (plain == value.length)
            break;
        unsigned char byte = (unsigned char)value.start[plain];
        text_add_char(text, '\\');
        if (byte == '"' || byte == '\\') {
            text_add_char(text, (char)byte);
        } else {
            text_add_char(text, 'u');
            text_add_hex(text, byte < 0x80 ? byte : JSON_RAW_BYTE_BASE + (unsigned)byte, 4);
        }
        value = span_from(value, plain + 1);
    }
    text_add_char(text, '"');
}

void json_reopen_string(struct text *text)
{
    if (!text->overflowed)
        text_truncate(text, text->length - 1);
}

void json_add_abridged(struct text *text, struct span value, size_t most)
{
    json_add_span(text, value.length > most ? span_head(value, most - CUT_MARK_LENGTH) : value);
    if (value.length <= most)
        return;
    json_reopen_string(text);
    text_add_cut_mark(text, span_hash(value));
    text_add_char(text, '"');
}

void json_add_comma(struct text *text)
{
    const char *last = text->length > 0 ? &text->data[text->length - 1] : "{";
    if (*last != '{' && *last != '[')
        text_add_char(text, ',');
}

void json_add_key(struct text *text, const char *key)
{
    json_add_comma(text);
    text_add_all(text, "\"", key, "\":");
}

void json_put_string(struct text *text, const char *key, const char *value)
{
    if (!value)
        return;
    json_add_key(text, key);
    json_add_span(text, span_of(value));
}

void json_put_id(struct text *text, const char *key, uint64_t id)
{
    if (id == 0)
        return;
    json_add_key(text, key);
    text_add_char(text, '"');
    text_add_hex(text, id, 16);
    text_add_char(text, '"');
}

void json_put_number(struct text *text, const char *key, uint64_t value)
{
    json_add_key(text, key);
    text_add_decimal(text, value);
}

void json_put_flag(struct text *text, const char *key, bool value)
{
    if (!value)
        return;
    json_add_key(text, key);
    text_add(text, "true");
}
