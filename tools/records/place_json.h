/* A place as an object in a "names" line. Its inlined calls refer to the line's list of strings. */
#pragma once

#include "records/code_place.h"
#include "support/pool.h"

#include <jansson.h>

/* The list, while a line is written. */
struct place_strings {
    json_t *list;
    GHashTable *indexes; /* by the interned string */
    size_t bytes;
};

/* A new object. */
json_t *place_to_json(const struct code_place *place, struct place_strings *strings);

/* A new array of interned strings; NULL for a line without the list, which has no inlined calls. */
GPtrArray *place_strings_read(const json_t *list, struct pool *pool);
/* It is interned. */
const struct code_place *place_from_json(const json_t *stored, const GPtrArray *strings,
                                         struct pool *pool);
