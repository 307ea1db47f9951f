/* Strings built and taken apart without malloc, stdio or the locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Always NUL-terminated. What does not fit is dropped, and `overflowed` says so. */
struct text {
    char *data;
    size_t size;
    size_t length;
    bool overflowed;
};

struct text text_over(char *buffer, size_t size);
#define TEXT_ON_STACK(name, size) \
    char name##_buffer[size];     \
    struct text name = text_over(name##_buffer, size)

void text_truncate(struct text *text, size_t length);
void text_add_bytes(struct text *text, const char *bytes, size_t count);
void text_add(struct text *text, const char *string);
void text_add_char(struct text *text, char character);
void text_add_decimal(struct text *text, uint64_t number);
void text_add_hex(struct text *text, uint64_t number, int least_digits);
void text_add_list(struct text *text, const char *const *strings);
#define text_add_all(text, ...) text_add_list(text, (const char *const[]){__VA_ARGS__, NULL})

/* Part of a longer string. */
struct span {
    const char *start;
    size_t length;
};

struct span span_of(const char *string);
struct span span_from(struct span span, size_t offset);
struct span span_trim(struct span span);
/* Removes and returns what precedes the first `separator`, or everything. */
struct span span_take(struct span *rest, char separator);
bool span_has(struct span span, char character);
bool span_is(struct span span, const char *word);
bool span_is_caseless(struct span span, const char *word);
/* Removes `prefix` if the span starts with it, in any letter case. */
bool span_skip(struct span *span, const char *prefix);
/* Base 0 takes decimal, or hex after "0x". False on any other character, or on overflow. */
bool span_number(struct span span, unsigned base, uint64_t *number);
void text_add_span(struct text *text, struct span span);

static inline char ascii_lower(char character)
{
    return (char)(character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character);
}

/* Never 0, which callers use for "none". */
uint64_t span_hash(struct span span);
/* The hash of the text that `hash` is of, followed by `span`. */
uint64_t span_hash_more(uint64_t hash, struct span span);

/* A cut never merges distinct texts: "..." and 16 hex digits of a hash stand for what is gone. */
enum { CUT_MARK_LENGTH = 19 };
void text_add_cut_mark(struct text *text, uint64_t hash);
/* Its first `most` bytes, less any part of a UTF-8 character. */
struct span span_head(struct span span, size_t most);
/* The span itself, if it has at most `most` bytes; otherwise its head and a mark. */
void text_add_abridged(struct text *text, struct span span, size_t most);

/* Memory that lasts as long as its owner: strings are packed, so that few pages are touched. */
struct arena {
    char *next;
    char *end;
};

/* Builds in the arena's free space. Nothing else may use the arena until arena_keep(). */
struct text arena_text(struct arena *arena);
const char *arena_keep(struct arena *arena, const struct text *text);
const char *arena_copy(struct arena *arena, struct span span);
/* NULL when the arena is full. */
void *arena_take(struct arena *arena, size_t size);
