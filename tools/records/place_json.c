#include "records/place_json.h"

#include "records/json_values.h"

/* Each call is that many numbers in one flat array. */
enum { CALL_SYMBOL, CALL_FILE, CALL_LINE, CALL_NUMBERS };

static json_t *index_of(struct place_strings *strings, const char *string)
{
    gpointer index;
    if (!string)
        return json_null();
    if (!g_hash_table_lookup_extended(strings->indexes, string, NULL, &index)) {
        index = GSIZE_TO_POINTER(json_array_size(strings->list));
        g_hash_table_insert(strings->indexes, (gpointer)string, index);
        json_array_append_new(strings->list, json_string(string));
        strings->bytes += strlen(string);
    }
    return json_integer((json_int_t)GPOINTER_TO_SIZE(index));
}

json_t *place_to_json(const struct code_place *place, struct place_strings *strings)
{
    json_t *calls = place->inlined ? json_array() : NULL;
    for (const struct inlined_call *call = place->inlined; call; call = call->inner) {
        json_array_append_new(calls, index_of(strings, call->symbol));
        json_array_append_new(calls, index_of(strings, call->file));
        json_array_append_new(calls, json_integer((json_int_t)(call->line & INT64_MAX)));
    }
    return json_pack("{s:s*, s:s*, s:o*, s:s*, s:o*, s:s*}", "symbol", place->symbol, "file",
                     place->file, "line",
                     place->line ? json_integer((json_int_t)place->line) : NULL, "module",
                     place->module, "inlined", calls, "gap", place->gap);
}

GPtrArray *place_strings_read(const json_t *list, struct pool *pool)
{
    GPtrArray *strings = json_is_array(list) ? g_ptr_array_new() : NULL;
    for (size_t i = 0; i < json_array_size(list); i++)
        g_ptr_array_add(strings, (gpointer)text_in(json_array_get(list, i), pool));
    return strings;
}

static const char *string_at(const GPtrArray *strings, const json_t *index)
{
    return strings && json_is_integer(index) && number_in(index) < strings->len
               ? strings->pdata[number_in(index)]
               : NULL;
}

const struct code_place *place_from_json(const json_t *stored, const GPtrArray *strings,
                                         struct pool *pool)
{
    struct code_place place = {text_in(json_object_get(stored, "symbol"), pool),
                               text_in(json_object_get(stored, "file"), pool),
                               text_in(json_object_get(stored, "module"), pool),
                               number_in(json_object_get(stored, "line")),
                               .gap = text_in(json_object_get(stored, "gap"), pool)};
    if (!strings && place.file && place.module && place.module[0] != '[')
        place.gap = pool_intern_string(pool, GAP_OLD);
    const json_t *calls = json_object_get(stored, "inlined");
    for (size_t i = MIN(json_array_size(calls) / CALL_NUMBERS, MOST_INLINED_CALLS); i-- > 0;) {
        size_t at = i * CALL_NUMBERS;
        struct inlined_call call = {string_at(strings, json_array_get(calls, at + CALL_SYMBOL)),
                                    string_at(strings, json_array_get(calls, at + CALL_FILE)),
                                    number_in(json_array_get(calls, at + CALL_LINE)),
                                    place.inlined};
        place.inlined = pool_intern(pool, &call, sizeof call);
    }
    return pool_intern(pool, &place, sizeof place);
}
