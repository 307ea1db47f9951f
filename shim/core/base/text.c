#include "core/base/text.h"

#include <string.h>

struct text text_over(char *buffer, size_t size)
{
    buffer[0] = '\0';
    return (struct text){.data = buffer, .size = size};
}

void text_truncate(struct text *text, size_t length)
{
    text->length = length;
    text->data[length] = '\0';
    text->overflowed = false;
}

void text_add_bytes(struct text *text, const char *bytes, size_t count)
{
    size_t room = text->size - 1 - text->length;
    if (count > room) {
        count = room;
        text->overflowed = true;
    }
    if (count > 0)
        memcpy(text->data + text->length, bytes, count);
    text->length += count;
    text->data[text->length] = '\0';
}

void text_add(struct text *text, const char *string)
{
    /* One pass: in a new process, the end of every loop is a mispredicted branch. */
    char *end = text->data + text->length;
    const char *last = text->data + text->size - 1;
    while (*string && end < last)
        *end++ = *string++;
    text->overflowed |= *string != '\0';
    *end = '\0';
    text->length = (size_t)(end - text->data);
}

void text_add_char(struct text *text, char character)
{
    text_add_bytes(text, &character, 1);
}

void text_add_span(struct text *text, struct span span)
{
    text_add_bytes(text, span.start, span.length);
}

static inline void add_digits(struct text *text, uint64_t number, unsigned base, int least_digits)
{
    char digits[20];
    size_t first = sizeof digits;
    while (number > 0 || least_digits > 0) {
        digits[--first] = "0123456789abcdef"[number % base];
        number /= base;
        least_digits--;
    }
    text_add_bytes(text, digits + first, sizeof digits - first);
}

void text_add_decimal(struct text *text, uint64_t number)
{
    add_digits(text, number, 10, 1);
}

void text_add_hex(struct text *text, uint64_t number, int least_digits)
{
    add_digits(text, number, 16, least_digits);
}

void text_add_list(struct text *text, const char *const *strings)
{
    for (; *strings; strings++)
        text_add(text, *strings);
}

void text_add_cut_mark(struct text *text, uint64_t hash)
{
    text_add(text, "...");
    text_add_hex(text, hash, 16);
}

void text_add_abridged(struct text *text, struct span span, size_t most)
{
    text_add_span(text, span.length > most ? span_head(span, most - CUT_MARK_LENGTH) : span);
    if (span.length > most)
        text_add_cut_mark(text, span_hash(span));
}
