#include "support/pool.h"

#include <string.h>
#include <sys/mman.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    BLOCK_SIZE = 256 * 1024,
    HUGE_PAGE_SIZE = 2 * 1024 * 1024,
    BLOCKS_BEFORE_HUGE_PAGES = 16,
    ALIGNMENT = 8,
    RECENT_ENTRIES = 1024,
};

struct pool {
    struct pool *shared;
    GMutex lock; /* of a shared pool */
    GPtrArray *blocks;
    GPtrArray *members;
    GHashTable *interned;
    const struct entry *recent[RECENT_ENTRIES]; /* by hash: a few names come on every line */
    char *next;
    size_t room;
};

struct entry {
    const void *bytes;
    size_t size;
};

static guint hash_entry(gconstpointer key)
{
    const struct entry *entry = key;
    return (guint)XXH3_64bits(entry->bytes, entry->size);
}

static gboolean entries_equal(gconstpointer a, gconstpointer b)
{
    const struct entry *left = a, *right = b;
    return left->size == right->size && memcmp(left->bytes, right->bytes, left->size) == 0;
}

struct pool *pool_new(struct pool *shared)
{
    struct pool *pool = g_new0(struct pool, 1);
    pool->shared = shared;
    pool->blocks = g_ptr_array_new_with_free_func(free);
    pool->members = g_ptr_array_new_with_free_func((GDestroyNotify)pool_free);
    pool->interned = g_hash_table_new(hash_entry, entries_equal);
    g_mutex_init(&pool->lock);
    if (shared)
        g_ptr_array_add(shared->members, pool);
    return pool;
}

void pool_free(struct pool *pool)
{
    g_ptr_array_unref(pool->members);
    g_hash_table_unref(pool->interned);
    g_ptr_array_unref(pool->blocks);
    g_mutex_clear(&pool->lock);
    g_free(pool);
}

void pool_free_members(struct pool *pool)
{
    g_ptr_array_set_size(pool->members, 0);
}

/* A large dataset is walked in no order of its addresses, and small pages would miss the TLB. */
static void add_block(struct pool *pool, size_t size)
{
    if (pool->blocks->len < BLOCKS_BEFORE_HUGE_PAGES || size > BLOCK_SIZE) {
        pool->room = MAX(size, BLOCK_SIZE);
        pool->next = g_malloc0(pool->room);
    } else {
        pool->room = HUGE_PAGE_SIZE;
        pool->next = aligned_alloc(HUGE_PAGE_SIZE, pool->room);
        if (!pool->next)
            g_error("out of memory");
        madvise(pool->next, pool->room, MADV_HUGEPAGE);
        memset(pool->next, 0, pool->room);
    }
    g_ptr_array_add(pool->blocks, pool->next);
}

void *pool_take(struct pool *pool, size_t size)
{
    size = (MAX(size, 1) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (size > pool->room)
        add_block(pool, size);
    pool->next += size;
    pool->room -= size;
    return pool->next - size;
}

void *pool_copy(struct pool *pool, const void *bytes, size_t size)
{
    void *copy = pool_take(pool, size + (size % ALIGNMENT ? 1 : sizeof(void *)));
    return size ? memcpy(copy, bytes, size) : copy;
}

static struct entry *find_or_add(struct pool *pool, const struct entry *wanted)
{
    struct entry *entry = g_hash_table_lookup(pool->interned, wanted);
    if (entry)
        return entry;
    if (pool->shared) {
        g_mutex_lock(&pool->shared->lock);
        entry = find_or_add(pool->shared, wanted);
        g_mutex_unlock(&pool->shared->lock);
    } else {
        entry = pool_take(pool, sizeof *entry);
        *entry = (struct entry){pool_copy(pool, wanted->bytes, wanted->size), wanted->size};
    }
    g_hash_table_add(pool->interned, entry);
    return entry;
}

const void *pool_intern(struct pool *pool, const void *bytes, size_t size)
{
    const struct entry wanted = {size ? bytes : "", size};
    const struct entry **recent = &pool->recent[hash_entry(&wanted) % RECENT_ENTRIES];
    if (!*recent || !entries_equal(*recent, &wanted))
        *recent = find_or_add(pool, &wanted);
    return (*recent)->bytes;
}

const char *pool_intern_string(struct pool *pool, const char *string)
{
    return string ? pool_intern(pool, string, strlen(string)) : NULL;
}
