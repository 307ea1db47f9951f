#include "symbols/code_space.h"

#include "records/model.h"

/* Lines that came after their method, the latest first. */
struct late_lines {
    const struct code_event *event;
    uint64_t offset; /* in the method */
    const struct late_lines *earlier;
};

struct region {
    uint64_t start, end;
    const struct code_event *event;
    const char *name;
    uint64_t since_us;
    const struct late_lines *late_lines;
    bool is_a_guess;
};

/* What one client has loaded under one number. */
struct numbered {
    const char *name;
    GArray *loads; /* of struct region, some of which may be gone */
};

struct code_space {
    struct pool *pool;
    GTree *mappings, *residents, *methods, *listed; /* of regions that do not overlap, by start */
    GHashTable *numbered;                           /* by number_key() */
};

static int compare_starts(gconstpointer left, gconstpointer right, gpointer unused)
{
    (void)unused;
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static void free_numbered(gpointer numbered)
{
    g_array_unref(((struct numbered *)numbered)->loads);
    g_free(numbered);
}

struct code_space *code_space_new(void)
{
    struct code_space *space = g_new(struct code_space, 1);
    *space = (struct code_space){
        pool_new(NULL), .numbered = g_hash_table_new_full(NULL, NULL, NULL, free_numbered)};
    GTree **trees[] = {&space->mappings, &space->residents, &space->methods, &space->listed};
    for (size_t i = 0; i < G_N_ELEMENTS(trees); i++)
        *trees[i] = g_tree_new_full(compare_starts, NULL, NULL, g_free);
    return space;
}

void code_space_free(struct code_space *space)
{
    g_tree_unref(space->mappings);
    g_tree_unref(space->residents);
    g_tree_unref(space->methods);
    g_tree_unref(space->listed);
    g_hash_table_unref(space->numbered);
    pool_free(space->pool);
    g_free(space);
}

/* The highest region that has an address from `first` to `last`. */
static struct region *overlapping(GTree *tree, uint64_t first, uint64_t last)
{
    GTreeNode *above = g_tree_upper_bound(tree, &last);
    GTreeNode *node = above ? g_tree_node_previous(above) : g_tree_node_last(tree);
    struct region *region = node ? g_tree_node_value(node) : NULL;
    return region && region->end > first ? region : NULL;
}

static struct region *region_at(GTree *tree, uint64_t address)
{
    return overlapping(tree, address, address);
}

static void insert(GTree *tree, struct region region)
{
    if (region.start >= region.end)
        return;
    struct region *copy = g_memdup2(&region, sizeof region);
    g_tree_insert(tree, &copy->start, copy);
}

/* Takes the place of what it overlaps: all of each, or with `keeps_rest` only that part. */
static void cover(GTree *tree, struct region region, bool keeps_rest)
{
    if (region.start >= region.end)
        return;
    for (struct region *old; (old = overlapping(tree, region.start, region.end - 1));) {
        struct region below = *old, above = *old;
        region.is_a_guess |= old->name != region.name || old->is_a_guess;
        g_tree_remove(tree, &below.start);
        below.end = region.start;
        above.start = region.end;
        if (keeps_rest) {
            insert(tree, below);
            insert(tree, above);
        }
    }
    insert(tree, region);
}

static struct region region_of(const struct code_event *event)
{
    return (struct region){event->address, event->address + event->size, event, event->name,
                           .since_us = event->time_us};
}

static gpointer number_key(struct code_space *space, const struct code_event *event)
{
    const struct region *client = region_at(space->mappings, event->caller);
    const uint64_t key[] = {client ? (uintptr_t)client->name : 0, event->method};
    return (gpointer)pool_intern(space->pool, key, sizeof key);
}

static void load(struct code_space *space, const struct code_event *event)
{
    struct region region = region_of(event);
    if (event->method) {
        gpointer key = number_key(space, event);
        struct numbered *numbered = g_hash_table_lookup(space->numbered, key);
        if (!numbered) {
            numbered = g_new0(struct numbered, 1);
            numbered->loads = g_array_new(FALSE, FALSE, sizeof region);
            g_hash_table_insert(space->numbered, key, numbered);
        }
        numbered->name = region.name = region.name ? region.name : numbered->name;
        g_array_append_val(numbered->loads, region);
    }
    cover(space->methods, region, false);
}

static bool is_still_loaded(const struct code_space *space, const struct region *loaded)
{
    const struct region *now = region_at(space->methods, loaded->start);
    return now && now->event == loaded->event;
}

/* Where methods of different names share the number, there is no telling which one is meant. They
 * all stay until their addresses are reused. */
static void unload_numbered(struct code_space *space, const struct code_event *event)
{
    gpointer key = number_key(space, event);
    const struct numbered *numbered = g_hash_table_lookup(space->numbered, key);
    const struct region *loads = numbered ? (const struct region *)numbered->loads->data : NULL;
    size_t count = numbered ? numbered->loads->len : 0;
    const char *name = NULL;
    bool collide = false;
    for (size_t i = 0; i < count; i++) {
        if (!is_still_loaded(space, &loads[i]))
            continue;
        collide |= name && name != loads[i].name;
        name = loads[i].name;
    }
    for (size_t i = 0; !collide && i < count; i++)
        if (is_still_loaded(space, &loads[i]))
            g_tree_remove(space->methods, &loads[i].start);
    g_hash_table_remove(space->numbered, key);
}

static void unload_at(struct code_space *space, uint64_t address)
{
    const struct region *method = region_at(space->methods, address);
    if (method)
        g_tree_remove(space->methods, &(uint64_t){method->start});
}

static void move(struct code_space *space, const struct code_event *event)
{
    const struct region *method = region_at(space->methods, event->old_address);
    if (!method)
        return;
    struct region moved = *method;
    unload_at(space, event->old_address);
    moved.start = event->address;
    moved.end = event->address + event->size;
    moved.since_us = event->time_us;
    cover(space->methods, moved, false);
}

static void add_lines(struct code_space *space, const struct code_event *event)
{
    struct region *method = region_at(space->methods, event->address);
    if (!method)
        return;
    struct late_lines lines = {event, event->address - method->start, method->late_lines};
    method->late_lines = pool_copy(space->pool, &lines, sizeof lines);
}

void code_space_apply(struct code_space *space, const struct code_event *event)
{
    switch (event->change) {
    case CODE_MAPPED:
        cover(space->mappings, region_of(event), true);
        break;
    case CODE_RESIDENT:
        cover(space->residents, region_of(event), true);
        break;
    case CODE_LISTED:
        cover(space->listed, region_of(event), true);
        break;
    case CODE_LOADED:
        load(space, event);
        break;
    case CODE_LINES:
        add_lines(space, event);
        break;
    case CODE_MOVED:
        move(space, event);
        break;
    case CODE_UNLOADED:
        if (event->address)
            unload_at(space, event->address);
        else
            unload_numbered(space, event);
        break;
    }
}

static const struct code_line *line_at(const struct region *method, uint64_t offset)
{
    for (const struct late_lines *late = method->late_lines; late; late = late->earlier)
        if (offset >= late->offset &&
            (!late->event->size || offset - late->offset < late->event->size))
            return code_event_line(late->event, offset - late->offset);
    return code_event_line(method->event, offset);
}

struct code_hit code_space_find(const struct code_space *space, uint64_t address)
{
    const struct region *mapping = region_at(space->mappings, address);
    struct code_hit hit = {.mapping = mapping ? mapping->event : NULL};
    /* A binary replaces the methods that were there. Other memory is announced again whenever a
     * JIT changes its protection, and that replaces nothing. */
    bool is_binary = hit.mapping && hit.mapping->build_id;
    const struct region *method = region_at(space->methods, address);
    const struct region *listed = is_binary ? NULL : region_at(space->listed, address);
    if (method && !(is_binary && mapping->since_us > method->since_us)) {
        hit.method = method->name;
        hit.line = line_at(method, address - method->start);
    } else if (listed) {
        hit.method = listed->name;
        hit.is_a_guess = listed->is_a_guess;
    } else if (!is_binary) {
        /* A program can move its code onto huge pages, at the same address. */
        const struct region *resident = region_at(space->residents, address);
        hit.mapping = resident ? resident->event : hit.mapping;
    }
    return hit;
}
