/* Strings built without malloc, stdio or the locale. */
#pragma once

#include "core/base/span.h"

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
void text_add_span(struct text *text, struct span span);
void text_add_decimal(struct text *text, uint64_t number);
void text_add_hex(struct text *text, uint64_t number, int least_digits);
void text_add_list(struct text *text, const char *const *strings);
#define text_add_all(text, ...) text_add_list(text, (const char *const[]){__VA_ARGS__, NULL})

/* A cut never merges distinct texts: "..." and 16 hex digits of a hash stand for what is gone. */
enum { CUT_MARK_LENGTH = 19 };
void text_add_cut_mark(struct text *text, uint64_t hash);
/* The span itself, if it has at most `most` bytes; otherwise its head and a mark. */
void text_add_abridged(struct text *text, struct span span, size_t most);
