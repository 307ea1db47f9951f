#include "table/keys/cpu_layout.h"

#include "core/base/files.h"

#include <stdlib.h>

static int id_or(const json_t *object, const char *key, int fallback)
{
    const json_t *value = json_object_get(object, key);
    json_int_t id = json_is_integer(value) ? json_integer_value(value) : -1;
    return id >= 0 && id <= INT32_MAX ? (int)id : fallback;
}

/* Of a list like "4-7,12". */
static int first_cpu_or(const json_t *object, const char *key, int fallback)
{
    struct span list = span_of(json_string_value(json_object_get(object, key)));
    uint64_t first, last;
    return range_list_next(&list, &first, &last) && first <= INT32_MAX ? (int)first : fallback;
}

/* sysfs's own id can differ among the CPUs that share a cache, so only their list is trusted. */
static void read_caches(struct cpu_place *place, const json_t *caches)
{
    for (int level = 0; level <= DEEPEST_CACHE; level++)
        place->cache_ids[level] = -1;
    for (size_t i = 0; i < json_array_size(caches); i++) {
        const json_t *cache = json_array_get(caches, i);
        int level = id_or(cache, "level", 0);
        if (level == 0 || level > DEEPEST_CACHE || place->cache_ids[level] >= 0)
            continue;
        place->cache_ids[level] = first_cpu_or(cache, "cpus", place->cpu);
        place->last_cache = MAX(place->last_cache, level);
    }
}

static struct cpu_place place_of(const json_t *line, struct pool *pool)
{
    struct cpu_place place = {
        .host = pool_intern_string(pool, json_string_value(json_object_get(line, "host"))),
        .cpu = id_or(line, "cpu", -1),
        .socket = id_or(line, "socket", 0),
        .die = id_or(line, "die", 0),
        .cluster = id_or(line, "cluster", 0),
        .node = id_or(line, "node", 0),
        .core = id_or(line, "core", -1),
        .first_sibling = first_cpu_or(line, "core_cpus", -1),
        .left_out = json_is_true(json_object_get(line, "left_out")),
    };
    if (place.core < 0)
        place.core = place.first_sibling =
            place.first_sibling < 0 ? place.cpu : place.first_sibling;
    read_caches(&place, json_object_get(line, "caches"));
    return place;
}

static int first_difference(const int *orders, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (orders[i])
            return orders[i];
    return 0;
}

#define IN_ORDER_OF(...) \
    first_difference((int[]){__VA_ARGS__}, sizeof(int[]){__VA_ARGS__} / sizeof(int))
#define BY(member) COMPARE(left->member, right->member)

static int compare_cpus(const void *a, const void *b)
{
    const struct cpu_place *left = a, *right = b;
    return left->host == right->host ? BY(cpu) : g_strcmp0(left->host, right->host);
}

static int compare_dies(const struct cpu_place *left, const struct cpu_place *right)
{
    return IN_ORDER_OF(g_strcmp0(left->host, right->host), BY(socket), BY(die));
}

static int compare_cores(const void *a, const void *b)
{
    const struct cpu_place *left = a, *right = b;
    return IN_ORDER_OF(compare_dies(left, right), BY(cluster), BY(core), BY(first_sibling));
}

/* The lists of siblings are left aside: they change whenever a CPU goes offline. */
static bool places_agree(const struct cpu_place *left, const struct cpu_place *right)
{
    return !IN_ORDER_OF(compare_dies(left, right), BY(cluster), BY(core), BY(node));
}

static void keep_first_of_each_cpu(GArray *layout)
{
    struct cpu_place *places = (struct cpu_place *)layout->data;
    guint kept = 0;
    for (guint i = 0; i < layout->len; i++) {
        if (kept == 0 || compare_cpus(&places[kept - 1], &places[i]) != 0)
            places[kept++] = places[i];
        else
            places[kept - 1].disputed |= !places_agree(&places[kept - 1], &places[i]);
    }
    g_array_set_size(layout, kept);
}

static bool core_ids_repeat(const struct cpu_place *die, size_t count)
{
    g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < count; i++)
        if ((i == 0 || compare_cores(&die[i - 1], &die[i]) != 0) &&
            !g_hash_table_add(ids, GINT_TO_POINTER(die[i].core)))
            return true;
    return false;
}

static void number_cores(struct cpu_place *die, size_t count)
{
    struct cpu_place previous = die[0];
    int number = 0;
    for (size_t i = 0; i < count; i++) {
        number += compare_cores(&previous, &die[i]) != 0;
        previous = die[i];
        die[i].core = number;
    }
}

/* With a device tree, core_id starts again in each cluster; a core's label has no cluster. */
static void tell_cores_apart(GArray *layout)
{
    g_array_sort(layout, compare_cores);
    struct cpu_place *places = (struct cpu_place *)layout->data;
    for (size_t first = 0, end = 0; first < layout->len; first = end) {
        while (end < layout->len && compare_dies(&places[first], &places[end]) == 0)
            end++;
        if (core_ids_repeat(places + first, end - first))
            number_cores(places + first, end - first);
    }
    g_array_sort(layout, compare_cpus);
}

GArray *cpu_layout_read(const struct dataset *dataset)
{
    GArray *layout = g_array_new(FALSE, FALSE, sizeof(struct cpu_place));
    /* One by one: a cluster's lines would take hundreds of megabytes as JSON values. */
    for (guint i = 0; i < dataset->raw_lines->len; i++) {
        const struct raw_line *raw = &g_array_index(dataset->raw_lines, struct raw_line, i);
        if (strcmp(raw->type, LINE_TOPOLOGY) != 0)
            continue;
        g_autoptr(json_t) line = json_loads(raw->text, JSON_ALLOW_NUL, NULL);
        struct cpu_place place = place_of(line, dataset->pool);
        if (place.cpu >= 0)
            g_array_append_val(layout, place);
    }
    g_array_sort(layout, compare_cpus);
    keep_first_of_each_cpu(layout);
    tell_cores_apart(layout);
    return layout;
}

const struct cpu_place *cpu_layout_find(const GArray *layout, const char *host, int cpu)
{
    const struct cpu_place wanted = {.host = host, .cpu = cpu};
    return layout->len ? bsearch(&wanted, layout->data, layout->len, sizeof wanted, compare_cpus)
                       : NULL;
}

char *cpu_place_label(const struct cpu_place *place, enum cpu_level level, int cache_level)
{
    cache_level = cache_level ? cache_level : place->last_cache;
    switch (level) {
    case LEVEL_CORE:
        return g_strdup_printf("S%d-D%d-C%d", place->socket, place->die, place->core);
    case LEVEL_CLUSTER:
        return g_strdup_printf("S%d-D%d-CLS%d", place->socket, place->die, place->cluster);
    case LEVEL_CACHE:
        return g_strdup_printf("S%d-D%d-L%d-ID%d", place->socket, place->die, cache_level,
                               place->cache_ids[cache_level]);
    case LEVEL_DIE:
        return g_strdup_printf("S%d-D%d", place->socket, place->die);
    case LEVEL_SOCKET:
        return g_strdup_printf("S%d", place->socket);
    default:
        return g_strdup_printf("N%d", place->node);
    }
}
