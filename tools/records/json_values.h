/* The values in a raw line. Each gives 0 or NULL for one that is missing, or of another kind. */
#pragma once

#include "core/base/text.h"
#include "support/pool.h"

#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

static inline uint64_t number_in(const json_t *value)
{
    return (uint64_t)MAX(json_integer_value(value), 0);
}

/* An address or an id. */
static inline uint64_t hex_in(const json_t *value)
{
    uint64_t number;
    return span_number(span_of(json_string_value(value)), 16, &number) ? number : 0;
}

static inline const char *text_in(const json_t *value, struct pool *pool)
{
    return pool_intern_string(pool, json_string_value(value));
}
