#include "support/json_stream.h"

#include <glib.h>
#include <yajl/yajl_parse.h>

struct json_stream {
    yajl_callbacks callbacks;
    yajl_handle parser;
};

struct json_stream *json_stream_new(const struct json_handlers *handlers, void *context)
{
    struct json_stream *stream = g_new(struct json_stream, 1);
    stream->callbacks = (yajl_callbacks){.yajl_null = handlers->null,
                                         .yajl_boolean = handlers->boolean,
                                         .yajl_number = handlers->number,
                                         .yajl_string = handlers->string,
                                         .yajl_map_key = handlers->key,
                                         .yajl_start_map = handlers->begin_object,
                                         .yajl_end_map = handlers->end_object,
                                         .yajl_start_array = handlers->begin_array,
                                         .yajl_end_array = handlers->end_array};
    stream->parser = yajl_alloc(&stream->callbacks, NULL, context);
    yajl_config(stream->parser, yajl_allow_multiple_values, 1);
    return stream;
}

void json_stream_free(struct json_stream *stream)
{
    yajl_free(stream->parser);
    g_free(stream);
}

enum json_progress json_stream_feed(struct json_stream *stream, const char *text, size_t length)
{
    yajl_status status = yajl_parse(stream->parser, (const unsigned char *)text, length);
    return status == yajl_status_ok                ? JSON_VALID_SO_FAR
           : status == yajl_status_client_canceled ? JSON_STOPPED
                                                   : JSON_INVALID;
}

bool json_stream_is_whole(struct json_stream *stream)
{
    return yajl_complete_parse(stream->parser) == yajl_status_ok;
}
