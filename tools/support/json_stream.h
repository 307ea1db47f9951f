/* JSON as a series of calls, with no tree. The library that parses it is known only here. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Each returns false to stop, and may be NULL. Text has no final NUL, and lasts for the call. */
struct json_handlers {
    int (*null)(void *context);
    int (*boolean)(void *context, int value);
    int (*number)(void *context, const char *digits, size_t length);
    int (*string)(void *context, const unsigned char *text, size_t length);
    int (*key)(void *context, const unsigned char *text, size_t length);
    int (*begin_object)(void *context);
    int (*end_object)(void *context);
    int (*begin_array)(void *context);
    int (*end_array)(void *context);
};

enum json_progress { JSON_VALID_SO_FAR, JSON_STOPPED, JSON_INVALID };

struct json_stream;

/* It takes any number of values, one after another. After it has stopped or failed, free it. */
struct json_stream *json_stream_new(const struct json_handlers *handlers, void *context);
void json_stream_free(struct json_stream *stream);
enum json_progress json_stream_feed(struct json_stream *stream, const char *text, size_t length);
/* Whether what was fed ends with a whole value. If so, more may follow. */
bool json_stream_is_whole(struct json_stream *stream);
