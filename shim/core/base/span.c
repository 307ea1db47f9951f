#include "core/base/span.h"

#include <string.h>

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

struct span span_head(struct span span, size_t most)
{
    if (span.length <= most)
        return span;
    for (int i = 0; i < 3 && most > 0 && (span.start[most] & 0xC0) == 0x80; i++)
        most--;
    return (struct span){span.start, most};
}
