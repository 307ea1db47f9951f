#include "compare/sides/build_hashes.h"

enum { LEAST_HASH_DIGITS = 16 };

/* A new string, or NULL for a name without a hash. */
static char *name_without_hash(const char *exe)
{
    const char *dash = exe ? strrchr(exe, '-') : NULL;
    size_t digits = dash ? strspn(dash + 1, "0123456789abcdef") : 0;
    if (digits < LEAST_HASH_DIGITS || dash[1 + digits])
        return NULL;
    return g_strdup_printf("%.*s-*", (int)(dash - exe), exe);
}

GHashTable *build_hashes_list(const struct dataset *dataset)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (guint i = 0; i < dataset->programs->len; i++) {
        const char *exe = ((const struct program *)dataset->programs->pdata[i])->exe;
        char *bare = name_without_hash(exe);
        if (bare)
            g_hash_table_insert(names, (gpointer)exe, bare);
    }
    return names;
}

/* Adds `step` to the balance of each of the names that the others lack. */
static void count_unmatched(GHashTable *balances, GHashTable *names, GHashTable *others, int step)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, names);
    for (gpointer exe, bare; g_hash_table_iter_next(&each, &exe, &bare);) {
        int balance = GPOINTER_TO_INT(g_hash_table_lookup(balances, bare));
        if (!g_hash_table_contains(others, exe))
            g_hash_table_insert(balances, bare, GINT_TO_POINTER(balance + step));
    }
}

void build_hashes_match(struct dataset *dataset, GHashTable *names, GHashTable *others)
{
    g_autoptr(GHashTable) balances = g_hash_table_new(g_str_hash, g_str_equal);
    count_unmatched(balances, names, others, 1);
    count_unmatched(balances, others, names, -1);
    for (guint i = 0; i < dataset->programs->len; i++) {
        struct program *program = dataset->programs->pdata[i];
        const char *bare = program->exe ? g_hash_table_lookup(names, program->exe) : NULL;
        if (bare && !g_hash_table_contains(others, program->exe) &&
            !g_hash_table_lookup(balances, bare))
            program->exe = pool_intern_string(dataset->pool, bare);
    }
}
