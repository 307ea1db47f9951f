#include "render/page_calls.h"

#include "render/page.h"
#include "render/words.h"

/* With more, the page takes seconds to open. */
enum { MOST_NODES = 200000 };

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
    return json_pack("[I, I, f, f]", (json_int_t)tally->node->index, (json_int_t)tally->part,
                     tally->amounts[0], tally->amounts[1]);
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

static char *field_words(const struct table *table, const struct row *row, const char *name)
{
    int field = table_find_field(table, name);
    return words_for_key(&table->fields[field], &row->key[field]);
}

static json_t *json_of_part(const struct table *table, const struct row *row)
{
    g_autofree char *test = field_words(table, row, "test"), *exe = field_words(table, row, "exe");
    g_autofree char *rank = field_words(table, row, "rank"), *tid = field_words(table, row, "tid");
    g_autofree char *name = field_words(table, row, "thread");
    g_autofree char *thread = g_strconcat(name, " ", tid, NULL);
    g_autofree char *event = field_words(table, row, "event");
    return json_pack("{s:[o, o, o, o, o], s:s}", "keys", page_text(test), page_text(exe),
                     page_text(rank), page_text(thread), page_text(event), "unit",
                     page_unit(event_is_clock(event) ? UNIT_NANOSECONDS : UNIT_COUNT));
}

struct report *page_add_stacks(FILE *output, const struct report *asked)
{
    struct report *report = report_regroup_plainly(asked, "stack,test,exe,rank,thread");
    if (!report)
        return NULL;
    const struct table *table = report->table;
    struct call_tree *tree = call_tree_new();
    json_t *parts = json_array();
    g_autoptr(GHashTable) part_numbers = g_hash_table_new(NULL, NULL);
    int exe = table_find_field(table, "exe");
    for (guint i = 0; i < table->rows->len; i++) {
        const struct row *row = table->rows->pdata[i];
        gpointer identity = (gpointer)pool_intern(tree->pool, row->key + 1,
                                                  (table->field_count - 1) * sizeof *row->key);
        if (!g_hash_table_contains(part_numbers, identity)) {
            g_hash_table_insert(part_numbers, identity, GSIZE_TO_POINTER(json_array_size(parts)));
            json_array_append_new(parts, json_of_part(table, row));
        }
        double weight = (double)row->sums.weight;
        call_tree_add(tree, row->key[exe].text ? row->key[exe].text : "(unknown)",
                      row->key[0].stack,
                      (struct call_tally){
                          .part = GPOINTER_TO_UINT(g_hash_table_lookup(part_numbers, identity)),
                          .amounts = {weight, (double)row->sums.samples},
                          .importance = weight});
    }
    page_add_calls(output, tree,
                   json_pack("[s, s, s, s, s]", "test", "program", "rank", "thread", "event"),
                   parts);
    return report;
}
