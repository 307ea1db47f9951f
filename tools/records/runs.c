#include "records/runs.h"

#include "records/model.h"

#include <stdlib.h>

static uint64_t number_at(const json_t *object, const char *key)
{
    return (uint64_t)CLAMP(json_integer_value(json_object_get(object, key)), 0, INT64_MAX / 2);
}

static int small_number_at(const json_t *object, const char *key)
{
    return (int)MIN(number_at(object, key), INT32_MAX);
}

static const char *const *arguments_of(const json_t *line, struct pool *pool)
{
    const json_t *words = json_object_get(line, "args");
    const char **arguments = pool_take(pool, (json_array_size(words) + 1) * sizeof *arguments);
    for (size_t i = 0; i < json_array_size(words); i++)
        arguments[i] = pool_intern_string(pool, json_string_value(json_array_get(words, i)));
    return arguments;
}

static struct run run_of(const json_t *line, struct pool *pool)
{
    const json_t *usage = json_object_get(line, "usage");
    return (struct run){
        hex_in(json_object_get(line, "run")),
        (uint32_t)small_number_at(line, "repeat"),
        pool_intern_string(pool, json_string_value(json_object_get(line, "exe"))),
        pool_intern_string(pool, json_string_value(json_object_get(line, "metrics"))),
        arguments_of(line, pool),
        small_number_at(line, "status"),
        small_number_at(line, "signal"),
        json_is_true(json_object_get(line, "interrupted")),
        number_at(line, "wall_us"),
        number_at(usage, record_usage_names[USAGE_USER_US]) +
            number_at(usage, record_usage_names[USAGE_SYSTEM_US]),
        hex_in(json_object_get(line, "versus")),
        json_is_true(json_object_get(line, "together")),
        json_is_true(json_object_get(line, "timed_out")),
        number_at(line, "tests_shared"),
        number_at(line, "tests_met"),
        text_in(json_object_get(line, "valgrind"), pool),
        json_is_true(json_object_get(line, "filtered"))};
}

static int compare_runs(const void *a, const void *b)
{
    const struct run *left = a, *right = b;
    int order = COMPARE(left->id, right->id);
    return order ? order : COMPARE(left->repeat, right->repeat);
}

void runs_sort(GArray *runs)
{
    g_array_sort(runs, compare_runs);
}

GArray *runs_read(const json_t *lines, uint64_t only, struct pool *pool)
{
    GArray *runs = g_array_new(FALSE, FALSE, sizeof(struct run));
    for (size_t i = 0; i < json_array_size(lines); i++) {
        struct run run = run_of(json_array_get(lines, i), pool);
        if (!only || run.id == only)
            g_array_append_val(runs, run);
    }
    runs_sort(runs);
    return runs;
}

const struct run *runs_find(const GArray *runs, uint64_t id, uint32_t repeat)
{
    if (runs->len == 0)
        return NULL;
    return bsearch(&(struct run){id, .repeat = repeat}, runs->data, runs->len, sizeof(struct run),
                   compare_runs);
}

uint64_t runs_versus(const GArray *runs)
{
    uint64_t versus = runs->len ? g_array_index(runs, struct run, 0).versus : 0;
    for (guint i = 1; i < runs->len; i++)
        if (g_array_index(runs, struct run, i).versus != versus)
            return 0;
    return versus;
}

char *runs_list_valgrinds(const GArray *runs)
{
    g_autoptr(GList) versions = NULL;
    for (guint i = 0; i < runs->len; i++) {
        const char *version = g_array_index(runs, struct run, i).valgrind;
        if (version && !g_list_find(versions, version))
            versions = g_list_insert_sorted(versions, (gpointer)version, (GCompareFunc)strcmp);
    }
    GString *all = g_string_new(NULL);
    for (const GList *version = versions; version; version = version->next)
        g_string_append_printf(all, "%s%s", version->prev ? " and " : "", (char *)version->data);
    return g_string_free(all, !versions);
}
