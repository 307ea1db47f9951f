/* Memory for the many small things of a dataset, which are all freed together. */
#pragma once

#include <glib.h>

struct pool;

/* A pool is for one thread. Those made with the same `shared` pool intern to the same pointers, and
 * are freed with it. */
struct pool *pool_new(struct pool *shared);
void pool_free(struct pool *pool);
/* Frees the pools that share this one. What they interned stays. */
void pool_free_members(struct pool *pool);

/* Zeroed. */
void *pool_take(struct pool *pool, size_t size);
/* Both copies end with enough zeros to terminate a string, or an array of pointers. */
void *pool_copy(struct pool *pool, const void *bytes, size_t size);
/* Equal bytes give equal pointers. */
const void *pool_intern(struct pool *pool, const void *bytes, size_t size);

static inline const void *pool_intern_list(struct pool *pool, GArray *list)
{
    return pool_intern(pool, list->data, (size_t)list->len * g_array_get_element_size(list));
}

/* NULL gives NULL. */
const char *pool_intern_string(struct pool *pool, const char *string);
