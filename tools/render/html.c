/* The page of a report: its table, and the same records by every other key that they have. */
#include "render/format.h"
#include "render/page.h"
#include "render/page_calls.h"
#include "render/page_scopes.h"
#include "render/page_table.h"
#include "render/report_grid.h"
#include "table/keys/test_key.h"

struct view {
    const char *section;
    const char *name;
    const char *keys;
    bool is_inner; /* a row of another view can be broken down by it */
};

/* Each row of those in "tables" is a scope. */
static const struct view views[] = {
    {"tables", "exe", "exe", .is_inner = true},
    {"tables", "test", "test", .is_inner = true},
    {"tables", "input", .keys = "input"},
    {"tables", "label", .keys = "label"},
    {"tables", "host", .keys = "host"},
    {"tables", "rank", .keys = "rank"},
    {"tables", "repeat", .keys = "repeat"},
    {"tables", "thread", .keys = "thread"},
    {"intervals", "intervals", .keys = "interval,exe"},
    {"symbols", "symbol", "symbol", .is_inner = true},
    {"symbols", "line", "line", .is_inner = true},
};

struct contents {
    FILE *output;
    json_t *sections; /* for each, the titles of its views and the names of their data */
    json_t *notes;
    GPtrArray *scopes;      /* the reports whose rows are scopes */
    GPtrArray *inner_views; /* their keys */
};

static void list_view(struct contents *contents, const char *section, const char *title,
                      const char *name)
{
    if (!json_object_get(contents->sections, section))
        json_object_set_new(contents->sections, section, json_array());
    json_array_append_new(json_object_get(contents->sections, section),
                          json_pack("{s:o, s:s}", "title", page_text(title), "name", name));
}

/* A table of one row would only repeat the totals. The asked one has a tab already. */
static void add_view(struct contents *contents, const struct report *asked, const struct view *view)
{
    g_autoptr(Report) report = report_regroup(asked, view->keys);
    g_autofree char *asked_keys = grouping_spell(asked->table->grouping);
    bool is_table = strcmp(view->section, "tables") == 0;
    if (!report || report->row_count < (is_table ? 2 : 1))
        return;
    page_add_table(contents->output, view->name, report);
    page_gather_notes(contents->notes, report->notes);
    if (!is_table || strcmp(view->keys, asked_keys) != 0)
        list_view(contents, view->section, view->name, view->name);
    if (view->is_inner)
        g_ptr_array_add(contents->inner_views, (gpointer)view->keys);
    if (view->is_inner && is_table)
        list_view(contents, "inner", view->name, view->name);
    if (is_table)
        g_ptr_array_add(contents->scopes, g_steal_pointer(&report));
}

static void add_balance(struct contents *contents, const struct report *report)
{
    g_autofree char *keys = grouping_spell(report->table->grouping);
    g_autofree char *name = g_strdup_printf(
        "balance-%zu", json_array_size(json_object_get(contents->sections, "balance")));
    if (page_add_balance(contents->output, name, report))
        list_view(contents, "balance", keys, name);
}

static void add_balances(struct contents *contents, const struct report *asked, const char *keys)
{
    static const char *const of_ranks[] = {"rank, symbol", "test, rank"};
    add_balance(contents, asked);
    g_autoptr(Report) by_rank = report_regroup(asked, "rank");
    for (size_t i = 0; by_rank->balances.whole.of_cost.members > 1 && i < G_N_ELEMENTS(of_ranks);
         i++) {
        g_autoptr(Report) report =
            strcmp(of_ranks[i], keys) != 0 ? report_regroup(asked, of_ranks[i]) : NULL;
        if (report && (report->table->samples || table_names_a_test(report->table)))
            add_balance(contents, report);
    }
}

static void add_stacks(struct contents *contents, const struct report *asked)
{
    g_autoptr(Report) by_stack = page_add_stacks(contents->output, asked, contents->scopes);
    if (by_stack)
        page_gather_notes(contents->notes, by_stack->notes);
}

static void add_topology(struct contents *contents, const struct report *asked)
{
    g_autoptr(Report) by_cpu = report_regroup(asked, "cpu");
    if (by_cpu && page_add_topology(contents->output, "cpu", by_cpu))
        list_view(contents, "topology", "cpu", "cpu");
}

/* Returns the new list of the kinds of scopes. */
static json_t *add_processes(struct contents *contents, const struct report *asked, bool as_table)
{
    g_autoptr(Timeline) timeline = timeline_build(asked);
    page_add_timeline(contents->output, "process", timeline);
    list_view(contents, "inner", "process", "process");
    if (as_table && timeline->count > 1)
        list_view(contents, "tables", "process", "process");
    json_t *scopes = json_array();
    for (guint i = 0; i < contents->scopes->len; i++)
        json_array_append_new(scopes, page_add_scopes(contents->output, contents->scopes->pdata[i],
                                                      contents->inner_views, timeline));
    return scopes;
}

/* Whether a program has set PRETALLY_TEST for a part of itself. */
static bool has_regions(const struct dataset *dataset)
{
    for (guint i = 0; i < dataset->readings->len; i++) {
        const struct reading *reading = dataset->readings->pdata[i];
        if (reading->reason == REASON_TEST_CHANGE &&
            variable_value(reading->variables, "PRETALLY_TEST"))
            return true;
    }
    return false;
}

static gboolean write_html(FILE *output, const struct report *report, GError **error)
{
    (void)error;
    g_autoptr(GPtrArray) scoped = g_ptr_array_new_with_free_func((GDestroyNotify)report_free);
    g_autoptr(GPtrArray) inner_views = g_ptr_array_new();
    struct contents contents = {output, json_object(), json_object(), scoped, inner_views};
    g_autofree char *keys = grouping_spell(report->table->grouping);
    page_begin(output);
    g_autoptr(Report) total = report_regroup(report, "total");
    page_add_table(output, "total", total);
    page_gather_notes(contents.notes, total->notes);
    page_gather_notes(contents.notes, report->notes);
    if (report->table->field_count > 0) {
        page_add_table(output, "asked", report);
        list_view(&contents, "tables", keys, "asked");
    }
    for (const struct view *view = views; view < views + G_N_ELEMENTS(views); view++)
        add_view(&contents, report, view);
    add_balances(&contents, report, keys);
    add_stacks(&contents, report);
    add_topology(&contents, report);
    json_t *scopes = add_processes(&contents, report, strcmp(keys, "process") != 0);
    g_autofree char *headline = report_headline(total);
    page_add(output, "report",
             json_pack("{s:s, s:o, s:o, s:o, s:o, s:b}", "headline", headline, "origin",
                       page_origin(report->table->dataset), "notes", contents.notes, "sections",
                       contents.sections, "scopes", scopes, "hasRegions",
                       has_regions(report->table->dataset)));
    page_end(output);
    return TRUE;
}

static const struct format html = {"html", .needs = NEEDS_ARGUMENTS | NEEDS_SAMPLES,
                                   .includes_notes = true, .write = write_html};
REGISTER(format, html);
