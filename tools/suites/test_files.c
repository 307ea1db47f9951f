#include "suites/test_files.h"

#include "core/base/files.h"

#include <inttypes.h>
#include <string.h>

/* The files of one run that have one base name. */
struct namesakes {
    GHashTable *paths;
    const char *first;
    size_t shared; /* the length of the folder that holds them all */
};

struct test_files {
    GHashTable *namesakes;
    GHashTable *followed; /* the names of others */
};

static void free_namesakes(gpointer namesakes)
{
    g_hash_table_unref(((struct namesakes *)namesakes)->paths);
    g_free(namesakes);
}

struct test_files *test_files_new(void)
{
    struct test_files *files = g_new(struct test_files, 1);
    *files =
        (struct test_files){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_namesakes),
                            g_hash_table_new(g_str_hash, g_str_equal)};
    return files;
}

void test_files_free(struct test_files *files)
{
    g_hash_table_unref(files->namesakes);
    g_hash_table_unref(files->followed);
    g_free(files);
}

static char *key_of(uint64_t run, const char *path)
{
    return g_strdup_printf("%" PRIx64 " %s", run, path_base_name(path));
}

static size_t shared_folder_length(const char *left, const char *right)
{
    size_t length = 0;
    for (size_t i = 0; left[i] && left[i] == right[i]; i++)
        if (left[i] == '/')
            length = i + 1;
    return length;
}

void test_files_add(struct test_files *files, uint64_t run, struct test test)
{
    if (!test.file)
        return;
    g_autofree char *key = key_of(run, test.file);
    struct namesakes *namesakes = g_hash_table_lookup(files->namesakes, key);
    if (!namesakes) {
        namesakes = g_new(struct namesakes, 1);
        *namesakes = (struct namesakes){g_hash_table_new(NULL, NULL), test.file, SIZE_MAX};
        g_hash_table_insert(files->namesakes, g_steal_pointer(&key), namesakes);
    }
    if (g_hash_table_add(namesakes->paths, (gpointer)test.file))
        namesakes->shared =
            MIN(namesakes->shared, shared_folder_length(namesakes->first, test.file));
}

void test_files_list(const struct test_files *files, GHashTable *names)
{
    g_autoptr(GList) all = g_hash_table_get_values(files->namesakes);
    for (const GList *each = all; each; each = each->next) {
        const struct namesakes *namesakes = each->data;
        g_autoptr(GList) paths = g_hash_table_get_keys(namesakes->paths);
        for (const GList *path = paths; path; path = path->next)
            g_hash_table_add(names, (char *)path->data + namesakes->shared);
    }
}

void test_files_follow(struct test_files *files, GHashTable *names)
{
    g_hash_table_unref(files->followed);
    files->followed = g_hash_table_ref(names);
}

const char *test_files_name(const struct test_files *files, uint64_t run, struct test test)
{
    g_autofree char *key = key_of(run, test.file);
    const struct namesakes *namesakes = g_hash_table_lookup(files->namesakes, key);
    const char *name = namesakes && g_hash_table_contains(namesakes->paths, test.file)
                           ? test.file + namesakes->shared
                           : path_base_name(test.file);
    if (strlen(name) < test.given)
        name = test.file + strlen(test.file) - test.given;
    for (const char *longer = test.file; longer < name; longer++)
        if (*longer == '/' && g_hash_table_contains(files->followed, longer + 1))
            return longer + 1;
    return name;
}
