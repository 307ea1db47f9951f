/* The page of a report: its table, and the same records by every other key that they have. */
#include "render/format.h"
#include "render/page.h"
#include "render/page_calls.h"
#include "render/page_table.h"
#include "render/report_grid.h"
#include "table/keys/test_key.h"

struct view {
    const char *section;
    const char *name;
    const char *keys;
};

static const struct view views[] = {
    {"tables", "exe", "exe"},        {"tables", "test", "test"},
    {"tables", "label", "label"},    {"tables", "host", "host"},
    {"tables", "rank", "rank"},      {"tables", "repeat", "repeat"},
    {"tables", "thread", "thread"},  {"intervals", "intervals", "interval,exe"},
    {"symbols", "symbol", "symbol"}, {"symbols", "line", "line"},
};

struct contents {
    FILE *output;
    json_t *sections; /* for each, the titles of its views and the names of their data */
    json_t *notes;
};

static void list_view(struct contents *contents, const char *section, const char *title,
                      const char *name)
{
    if (!json_object_get(contents->sections, section))
        json_object_set_new(contents->sections, section, json_array());
    json_array_append_new(json_object_get(contents->sections, section),
                          json_pack("{s:o, s:s}", "title", page_text(title), "name", name));
}

/* A table of one row would only repeat the totals. */
static void add_view(struct contents *contents, const struct report *asked, const struct view *view)
{
    g_autoptr(Report) report = report_regroup(asked, view->keys);
    if (!report || report->row_count < (strcmp(view->section, "tables") == 0 ? 2 : 1))
        return;
    page_add_table(contents->output, view->name, report);
    list_view(contents, view->section, view->name, view->name);
    page_gather_notes(contents->notes, report->notes);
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
    g_autoptr(Report) by_stack = page_add_stacks(contents->output, asked);
    if (by_stack)
        page_gather_notes(contents->notes, by_stack->notes);
}

static void add_topology(struct contents *contents, const struct report *asked)
{
    g_autoptr(Report) by_cpu = report_regroup(asked, "cpu");
    if (by_cpu && page_add_topology(contents->output, "cpu", by_cpu))
        list_view(contents, "topology", "cpu", "cpu");
}

static void add_processes(struct contents *contents, const struct report *asked, bool as_table)
{
    g_autoptr(Timeline) timeline = timeline_build(asked);
    page_add_timeline(contents->output, "process", timeline);
    list_view(contents, "timeline", "process", "process");
    if (as_table && timeline->count > 1)
        list_view(contents, "tables", "process", "process");
}

static gboolean write_html(FILE *output, const struct report *report, GError **error)
{
    (void)error;
    struct contents contents = {output, json_object(), json_object()};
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
        if (strcmp(view->keys, keys) != 0 || strcmp(view->section, "tables") != 0)
            add_view(&contents, report, view);
    add_balances(&contents, report, keys);
    add_stacks(&contents, report);
    add_topology(&contents, report);
    add_processes(&contents, report, strcmp(keys, "process") != 0);
    g_autofree char *headline = report_headline(total);
    page_add(output, "report",
             json_pack("{s:s, s:o, s:o, s:o}", "headline", headline, "origin",
                       page_origin(report->table->dataset), "notes", contents.notes, "sections",
                       contents.sections));
    page_end(output);
    return TRUE;
}

static const struct format html = {"html", .needs = NEEDS_ARGUMENTS | NEEDS_SAMPLES,
                                   .includes_notes = true, .write = write_html};
REGISTER(format, html);
