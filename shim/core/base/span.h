/* Parts of longer strings, taken apart without malloc or the locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct span {
    const char *start;
    size_t length;
};

struct span span_of(const char *string);
struct span span_from(struct span span, size_t offset);
struct span span_trim(struct span span);
/* Its first `most` bytes, less any part of a UTF-8 character. */
struct span span_head(struct span span, size_t most);
/* Removes and returns what precedes the first `separator`, or everything. */
struct span span_take(struct span *rest, char separator);
bool span_has(struct span span, char character);
bool span_is(struct span span, const char *word);
bool span_is_caseless(struct span span, const char *word);
/* Removes `prefix` if the span starts with it, in any letter case. */
bool span_skip(struct span *span, const char *prefix);
/* Base 0 takes decimal, or hex after "0x". False on any other character, or on overflow. */
bool span_number(struct span span, unsigned base, uint64_t *number);

static inline char ascii_lower(char character)
{
    return (char)(character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character);
}

/* Never 0, which callers use for "none". */
uint64_t span_hash(struct span span);
/* The hash of the text that `hash` is of, followed by `span`. */
uint64_t span_hash_more(uint64_t hash, struct span span);
