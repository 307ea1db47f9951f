#include "render/page_scopes.h"

#include "render/page.h"
#include "render/page_table.h"
#include "render/words.h"

/* The groups of a view share the first; each has room for the second in any case. */
enum { MOST_ROWS_IN_VIEW = 50000, LEAST_ROOM_IN_GROUP = 20 };

/* The rows of a finer table, by the rows of the outer one. */
struct groups {
    const struct report *outer;
    struct report *inner;
    GPtrArray *lists; /* of rows; one list for each outer row */
    struct page_table page;
};

struct members {
    struct groups groups;
    const struct timeline *timeline;
    GHashTable *places; /* from each inner row to its index among the lifespans */
    guint *part_counts; /* for each lifespan */
};

char *scope_name(const struct table *outer, const struct table *table, const struct row *row)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const struct key_field *field = outer->fields; field < outer->fields + outer->field_count;
         field++) {
        g_autofree char *words =
            words_for_key(field, &row->key[table_find_field(table, field->name)]);
        if (field->shown == FIELD_ALWAYS)
            g_strv_builder_add(builder, words);
    }
    g_auto(GStrv) parts = g_strv_builder_end(builder);
    return g_strjoinv(" ", parts);
}

static json_t *json_of_name(const void *context, size_t index)
{
    const struct table *outer = context;
    g_autofree char *name = scope_name(outer, outer, outer->rows->pdata[index]);
    return page_text(name);
}

/* False if the records lack what the keys need. */
static bool groups_init(struct groups *groups, const struct report *outer, const char *inner_keys)
{
    g_autofree char *keys =
        g_strconcat(outer->table->grouping->keys[0].key->name, ",", inner_keys, NULL);
    *groups = (struct groups){outer, .inner = report_regroup_plainly(outer, keys)};
    if (!groups->inner)
        return false;
    groups->lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < outer->table->rows->len; i++) {
        char *name = scope_name(outer->table, outer->table, outer->table->rows->pdata[i]);
        GPtrArray *namesake = g_hash_table_lookup(named, name);
        g_ptr_array_add(groups->lists, namesake ? g_ptr_array_ref(namesake) : g_ptr_array_new());
        g_hash_table_insert(named, name, groups->lists->pdata[i]);
    }
    const struct table *inner = groups->inner->table;
    for (guint i = 0; i < inner->rows->len; i++) {
        g_autofree char *name = scope_name(outer->table, inner, inner->rows->pdata[i]);
        GPtrArray *list = g_hash_table_lookup(named, name);
        if (list)
            g_ptr_array_add(list, inner->rows->pdata[i]);
    }
    return true;
}

static void groups_clear(struct groups *groups)
{
    page_table_clear(&groups->page);
    g_ptr_array_unref(groups->lists);
    report_free(groups->inner);
}

static json_t *json_of_group(const void *context, size_t index)
{
    const struct groups *groups = context;
    const GPtrArray *list = groups->lists->pdata[index];
    guint room = MAX(MOST_ROWS_IN_VIEW / groups->lists->len, LEAST_ROOM_IN_GROUP);
    struct row total = *(const struct row *)groups->outer->table->rows->pdata[index];
    total.key = NULL;
    json_t *rows = json_array();
    for (guint i = 0; i < list->len; i++) {
        const struct row *row = list->pdata[i];
        total.sums.total_samples = total.sums.samples += row->sums.samples;
        total.sums.total_weight = total.sums.weight += row->sums.weight;
        if (i < room)
            json_array_append_new(rows, page_table_cells(&groups->page, row));
    }
    return json_pack("[o, I, o]", page_table_cells(&groups->page, &total), (json_int_t)list->len,
                     rows);
}

static bool add_view(FILE *output, const struct report *outer, const char *key, const char *view)
{
    struct groups groups;
    if (strcmp(key, view) == 0 || !groups_init(&groups, outer, view))
        return false;
    page_table_init(&groups.page, groups.inner, outer->table->field_count);
    g_autofree char *name = g_strconcat(key, "-in-", view, NULL);
    g_autofree char *list = g_strconcat(name, "-groups", NULL);
    page_add(output, name, page_table_describe(&groups.page));
    page_add_list(output, list, groups.lists->len, json_of_group, &groups);
    groups_clear(&groups);
    return true;
}

static gpointer program_identity(const struct table *table, const struct row *row,
                                 struct pool *pool)
{
    const int64_t identity[] = {row->key[table_find_field(table, "id")].number,
                                row->key[table_find_field(table, "program")].number};
    return (gpointer)pool_intern(pool, identity, sizeof identity);
}

static void find_places(struct members *members)
{
    const struct timeline *timeline = members->timeline;
    const struct table *inner = members->groups.inner->table;
    g_autoptr(GHashTable) of_programs = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < timeline->count; i++)
        g_hash_table_insert(
            of_programs,
            program_identity(timeline->report->table, timeline->lifespans[i].row, inner->pool),
            GSIZE_TO_POINTER(i));
    for (guint i = 0; i < inner->rows->len; i++) {
        struct row *row = inner->rows->pdata[i];
        gpointer place =
            g_hash_table_lookup(of_programs, program_identity(inner, row, inner->pool));
        g_hash_table_insert(members->places, row, place);
        members->part_counts[GPOINTER_TO_SIZE(place)]++;
    }
}

static json_t *json_of_members(const void *context, size_t index)
{
    const struct members *members = context;
    const GPtrArray *list = members->groups.lists->pdata[index];
    json_t *programs = json_array();
    for (guint i = 0; i < list->len; i++) {
        size_t place = GPOINTER_TO_SIZE(g_hash_table_lookup(members->places, list->pdata[i]));
        struct row part = *(const struct row *)list->pdata[i];
        part.key = members->timeline->lifespans[place].row->key;
        json_array_append_new(programs,
                              members->part_counts[place] == 1
                                  ? json_integer((json_int_t)place)
                                  : json_pack("[I, o]", (json_int_t)place,
                                              page_table_cells(&members->groups.page, &part)));
    }
    return programs;
}

static void add_members(FILE *output, const struct report *outer, const char *key,
                        const struct timeline *timeline)
{
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    g_autofree guint *part_counts = g_new0(guint, timeline->count);
    struct members members = {.timeline = timeline, .places = places, .part_counts = part_counts};
    if (!groups_init(&members.groups, outer, "process"))
        return;
    page_table_init(&members.groups.page, timeline->report, 0);
    find_places(&members);
    g_autofree char *name = g_strconcat(key, "-members", NULL);
    page_add_list(output, name, members.groups.lists->len, json_of_members, &members);
    groups_clear(&members.groups);
}

json_t *page_add_scopes(FILE *output, const struct report *outer, const GPtrArray *views,
                        const struct timeline *timeline)
{
    const struct table *table = outer->table;
    const char *key = table->grouping->keys[0].key->name;
    g_autofree char *names = g_strconcat(key, "-names", NULL);
    page_add_list(output, names, table->rows->len, json_of_name, table);
    add_members(output, outer, key, timeline);
    json_t *fields = json_array(), *added = json_array();
    for (size_t i = 0; i < table->field_count; i++)
        if (table->fields[i].shown == FIELD_ALWAYS)
            json_array_append_new(fields, json_string(table->fields[i].name));
    for (guint i = 0; i < views->len; i++)
        if (add_view(output, outer, key, views->pdata[i]))
            json_array_append_new(added, json_string(views->pdata[i]));
    return json_pack("{s:s, s:o, s:o}", "key", key, "fields", fields, "views", added);
}
