#include "render/page_calls.h"

#include "render/page.h"
#include "render/page_scopes.h"
#include "render/words.h"

/* With more, the page takes seconds to open. */
enum { MOST_NODES = 200000, MOST_THREADS = 500 };

static json_t *json_of_name(const void *tree, size_t index)
{
    return page_text(((const struct call_tree *)tree)->names->pdata[index]);
}

static json_t *json_of_node(const void *tree, size_t index)
{
    const struct call_node *node = ((const struct call_tree *)tree)->nodes->pdata[index];
    return json_pack("[I, I]", (json_int_t)(node->caller ? node->caller->index : 0),
                     (json_int_t)node->name);
}

static json_t *json_of_tally(const void *tree, size_t index)
{
    const struct call_tally *tally = ((const struct call_tree *)tree)->tallies->pdata[index];
    return json_pack("[I, I, o, o]", (json_int_t)tally->node->index, (json_int_t)tally->part,
                     page_amount(tally->amounts[0]), page_amount(tally->amounts[1]));
}

void page_add_calls(FILE *output, struct call_tree *tree, json_t *fields, json_t *parts)
{
    g_autoptr(CallTree) shown = call_tree_fold(tree, MOST_NODES);
    page_add(output, "calls",
             json_pack("{s:o, s:o, s:f}", "fields", fields, "parts", parts, "foldedShare",
                       shown->folded_share));
    page_add_list(output, "calls-names", shown->names->len, json_of_name, shown);
    page_add_list(output, "calls-nodes", shown->nodes->len, json_of_node, shown);
    page_add_list(output, "calls-tallies", shown->tallies->len, json_of_tally, shown);
}

/* Stacks by some keys, of which the reader picks values. */
struct parts {
    const struct table *table;
    GPtrArray *outers;        /* a table for each of those keys */
    GHashTable *busy_threads; /* see thread_of() */
    GHashTable *numbers;      /* of the parts, by the other fields of a row's key */
    GHashTable *named;        /* the same, by their JSON */
    json_t *list;
};

static gpointer thread_of(const struct table *table, const struct row *row)
{
    const int64_t identity[] = {row->key[table_find_field(table, "id")].number,
                                row->key[table_find_field(table, "tid")].number};
    return (gpointer)pool_intern(table->pool, identity, sizeof identity);
}

static int compare_samples(gconstpointer left, gconstpointer right, gpointer samples)
{
    return COMPARE(GPOINTER_TO_SIZE(g_hash_table_lookup(samples, *(gpointer const *)right)),
                   GPOINTER_TO_SIZE(g_hash_table_lookup(samples, *(gpointer const *)left)));
}

/* A new set. */
static GHashTable *find_busy_threads(const struct table *table)
{
    GHashTable *samples = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    for (guint i = 0; i < table->rows->len; i++) {
        const struct row *row = table->rows->pdata[i];
        gpointer thread = thread_of(table, row);
        size_t before = GPOINTER_TO_SIZE(g_hash_table_lookup(samples, thread));
        if (g_hash_table_insert(samples, thread, GSIZE_TO_POINTER(before + row->sums.samples)))
            g_ptr_array_add(threads, thread);
    }
    g_ptr_array_sort_with_data(threads, compare_samples, samples);
    for (guint i = MOST_THREADS; i < threads->len; i++)
        g_hash_table_remove(samples, threads->pdata[i]);
    return samples;
}

static const char *field_text(const struct table *table, const struct row *row, const char *field)
{
    return row->key[table_find_field(table, field)].text;
}

static json_t *json_of_part(const struct parts *parts, const struct row *row)
{
    const struct table *table = parts->table;
    json_t *keys = json_array();
    for (guint i = 0; i < parts->outers->len; i++) {
        g_autofree char *name = scope_name(parts->outers->pdata[i], table, row);
        json_array_append_new(keys, page_text(name));
    }
    int name = table_find_field(table, "thread"), tid = table_find_field(table, "tid");
    g_autofree char *name_words = words_for_key(&table->fields[name], &row->key[name]);
    g_autofree char *tid_words = words_for_key(&table->fields[tid], &row->key[tid]);
    g_autofree char *thread = g_strconcat(name_words, " ", tid_words, NULL);
    bool is_busy = g_hash_table_contains(parts->busy_threads, thread_of(table, row));
    json_array_append_new(keys, page_text(is_busy ? thread : "(less busy threads)"));
    const char *event = field_text(table, row, "event");
    json_array_append_new(keys, page_text(event));
    return json_pack("{s:o, s:s}", "keys", keys, "unit",
                     page_unit(event_is_clock(event) ? UNIT_NANOSECONDS : UNIT_COUNT));
}

static guint part_of(struct parts *parts, const struct row *row)
{
    const struct table *table = parts->table;
    gpointer number, identity = (gpointer)pool_intern(table->pool, row->key + 1,
                                                      (table->field_count - 1) * sizeof *row->key);
    if (g_hash_table_lookup_extended(parts->numbers, identity, NULL, &number))
        return GPOINTER_TO_UINT(number);
    g_autoptr(json_t) part = json_of_part(parts, row);
    g_autofree char *text = json_dumps(part, JSON_COMPACT);
    if (!g_hash_table_lookup_extended(parts->named, text, NULL, &number)) {
        number = GSIZE_TO_POINTER(json_array_size(parts->list));
        json_array_append(parts->list, part);
        g_hash_table_insert(parts->named, g_steal_pointer(&text), number);
    }
    g_hash_table_insert(parts->numbers, identity, number);
    return GPOINTER_TO_UINT(number);
}

static struct call_tree *tree_of(struct parts *parts)
{
    const struct table *table = parts->table;
    struct call_tree *tree = call_tree_new();
    for (guint i = 0; i < table->rows->len; i++) {
        const struct row *row = table->rows->pdata[i];
        const char *exe = field_text(table, row, "exe");
        double weight = (double)row->sums.weight;
        call_tree_add(tree, exe ? exe : "(none)", row->key[0].stack,
                      (struct call_tally){.part = part_of(parts, row),
                                          .amounts = {weight, (double)row->sums.samples},
                                          .importance = weight});
    }
    return tree;
}

struct report *page_add_stacks(FILE *output, const struct report *asked, const GPtrArray *scopes)
{
    g_autoptr(GString) keys = g_string_new("stack,exe,thread");
    g_autoptr(GPtrArray) outers = g_ptr_array_new();
    g_autoptr(json_t) fields = json_array();
    /* `exe` is the first of the scopes, so it takes no room of its own. */
    for (guint i = 0; i < scopes->len && outers->len + 2 < GROUPING_MOST_KEYS; i++) {
        struct table *outer = ((const struct report *)scopes->pdata[i])->table;
        if (grouping_has(outer->grouping, "thread"))
            continue;
        g_string_append_printf(keys, ",%s", outer->grouping->keys[0].key->name);
        json_array_append_new(fields, json_string(outer->grouping->keys[0].key->name));
        g_ptr_array_add(outers, outer);
    }
    struct report *report = report_regroup_plainly(asked, keys->str);
    if (!report)
        return NULL;
    json_array_append_new(fields, json_string("thread"));
    json_array_append_new(fields, json_string("event"));
    g_autoptr(GHashTable) busy_threads = find_busy_threads(report->table);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct parts parts = {report->table, outers, busy_threads, numbers, named, json_array()};
    page_add_calls(output, tree_of(&parts), g_steal_pointer(&fields), parts.list);
    return report;
}
