/* JSON written into a `struct text`, for the paths that may not call malloc. */
#pragma once

#include "core/base/text.h"

/* A byte that is not UTF-8 is written as this private-use code point plus the byte. Real
 * characters of that range are written byte by byte in the same way, so it is reversible. */
#define JSON_RAW_BYTE_BASE 0xEF00

void json_add_span(struct text *text, struct span value);
/* As text_add_abridged() cuts it. */
void json_add_abridged(struct text *text, struct span value, size_t most);
/* Takes back the closing quote, to add to the string what needs no escapes. */
void json_reopen_string(struct text *text);

/* `"key":`, after a comma unless it is the object's first. The key is not escaped. */
void json_add_key(struct text *text, const char *key);
/* The comma before an array's element, unless it is the first. */
void json_add_comma(struct text *text);

/* A NULL string and a zero id are left out. */
void json_put_string(struct text *text, const char *key, const char *value);
void json_put_id(struct text *text, const char *key, uint64_t id);
void json_put_number(struct text *text, const char *key, uint64_t value);
/* Left out when false. */
void json_put_flag(struct text *text, const char *key, bool value);
