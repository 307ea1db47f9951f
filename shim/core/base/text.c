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

struct span span_of(const char *string)
{
    return string ? (struct span){string, strlen(string)} : (struct span){"", 0};
}

struct span span_from(struct span span, size_t offset)
{
    if (offset > span.length)
        offset = span.length;
    return (struct span){span.start + offset, span.length - offset};
}

static bool is_space(char character)
{
    return character == ' ' || (character >= '\t' && character <= '\r');
}

struct span span_trim(struct span span)
{
    while (span.length > 0 && is_space(span.start[0]))
        span = span_from(span, 1);
    while (span.length > 0 && is_space(span.start[span.length - 1]))
        span.length--;
    return span;
}

struct span span_take(struct span *rest, char separator)
{
    struct span taken = {rest->start, 0};
    while (taken.length < rest->length && rest->start[taken.length] != separator)
        taken.length++;
    *rest = span_from(*rest, taken.length + 1);
    return taken;
}

bool span_has(struct span span, char character)
{
    size_t length = span.length;
    return span_take(&span, character).length < length;
}

bool span_is(struct span span, const char *word)
{
    for (size_t i = 0; i < span.length; i++)
        if (word[i] != span.start[i] || !word[i])
            return false;
    return !word[span.length];
}

bool span_skip(struct span *span, const char *prefix)
{
    size_t i = 0;
    for (; prefix[i]; i++)
        if (i == span->length || ascii_lower(span->start[i]) != ascii_lower(prefix[i]))
            return false;
    *span = span_from(*span, i);
    return true;
}

bool span_is_caseless(struct span span, const char *word)
{
    return span_skip(&span, word) && span.length == 0;
}

bool span_number(struct span span, unsigned base, uint64_t *number)
{
    if (base == 0)
        base = span_skip(&span, "0x") ? 16 : 10;
    uint64_t value = 0;
    for (size_t i = 0; i < span.length; i++) {
        char character = ascii_lower(span.start[i]);
        unsigned digit = base;
        if (character >= '0' && character <= '9')
            digit = (unsigned)(character - '0');
        else if (character >= 'a' && character <= 'f')
            digit = (unsigned)(character - 'a' + 10);
        if (digit >= base || __builtin_mul_overflow(value, base, &value) ||
            __builtin_add_overflow(value, digit, &value))
            return false;
    }
    *number = value;
    return span.length > 0;
}

/* FNV-1a */
uint64_t span_hash_more(uint64_t hash, struct span span)
{
    for (size_t i = 0; i < span.length; i++)
        hash = (hash ^ (unsigned char)span.start[i]) * 0x100000001b3;
    return hash ? hash : 1;
}

uint64_t span_hash(struct span span)
{
    return span_hash_more(0xcbf29ce484222325, span);
}

void text_add_cut_mark(struct text *text, uint64_t hash)
{
    text_add(text, "...");
    text_add_hex(text, hash, 16);
}

struct span span_head(struct span span, size_t most)
{
    if (span.length <= most)
        return span;
    for (int i = 0; i < 3 && most > 0 && (span.start[most] & 0xC0) == 0x80; i++)
        most--;
    return (struct span){span.start, most};
}

void text_add_abridged(struct text *text, struct span span, size_t most)
{
    text_add_span(text, span.length > most ? span_head(span, most - CUT_MARK_LENGTH) : span);
    if (span.length > most)
        text_add_cut_mark(text, span_hash(span));
}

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
