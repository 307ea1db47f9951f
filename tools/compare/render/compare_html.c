/* The page of a comparison. */
#include "compare/render/cause_words.h"
#include "compare/render/compare_format.h"
#include "render/page.h"
#include "render/page_calls.h"
#include "render/page_table.h"

#include <math.h>

enum { MOST_CONTENTS = 100 };

static json_t *json_of_causes(const struct causes *causes)
{
    json_t *list = json_array();
    for (const struct cause *cause = causes->list; cause < causes->list + causes->count; cause++) {
        g_autofree char *words = words_for_cause(cause);
        json_t *callers = json_array();
        for (const char *const *caller = cause->callers; caller && *caller; caller++)
            json_array_append_new(callers, page_text(*caller));
        json_array_append_new(
            list, json_pack("{s:o, s:o, s:o, s:f}", "words", page_text(words), "callers", callers,
                            "gain", page_amount(cause->new - cause->base), "part", cause->part));
    }
    return json_pack("{s:o, s:s?}", "list", list, "remark", causes->remark);
}

static void set_contents(json_t *object, const char *name, const struct contents *contents,
                         enum unit unit)
{
    if (contents->count == 0)
        return;
    json_t *list = json_array();
    for (size_t i = 0; i < MIN(contents->count, MOST_CONTENTS); i++) {
        const struct content *content = &contents->list[i];
        json_array_append_new(
            list, json_pack("{s:o, s:o, s:o, s:o}", "name", page_text(content->name), "module",
                            page_text(content->module), "base", page_amount(content->base), "new",
                            page_amount(content->new)));
    }
    json_object_set_new(object, name,
                        json_pack("{s:o, s:s, s:I, s:o}", "measure", page_text(contents->measure),
                                  "unit", page_unit(unit), "count", (json_int_t)contents->count,
                                  "list", list));
}

static json_t *json_of_change(const void *context, size_t index)
{
    const struct change_grid *shown = context;
    const struct table *table = shown->comparison->base->table;
    const struct change *change = &g_array_index(shown->comparison->changes, struct change, index);
    json_t *keys = json_array();
    for (size_t i = 0; i + 1 < shown->grid.key_columns; i++) {
        size_t field = shown->fields[i];
        json_array_append_new(keys, change->key
                                        ? page_key(&table->fields[field], &change->key[field])
                                        : json_string("(all)"));
    }
    json_t *object =
        json_pack("{s:o, s:o, s:s, s:s, s:o, s:b}", "keys", keys, "event", page_text(change->event),
                  "unit", page_unit(change->unit), "verdict", verdict_names[change->verdict], "why",
                  page_text(change->why), "fromZero", isinf(change->fraction));
    const char *names[] = {"base", "new", "change", "low", "high", "threshold"};
    const double values[] = {change->base, change->new,  change->fraction,
                             change->low,  change->high, change->threshold};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (isfinite(values[i]))
            json_object_set_new(object, names[i], page_amount(values[i]));
    if (change_is_exact(change))
        json_object_set_new(object, "isExact", json_true());
    if (causes_are_shown(change))
        json_object_set_new(object, "causes", json_of_causes(change->causes));
    if (change->causes && !change->causes->are_echo) {
        set_contents(object, "programs", &change->causes->programs, change->unit);
        set_contents(object, "functions", &change->causes->functions, change->unit);
    }
    return object;
}

static json_t *json_of_part(const struct grid *grid, size_t row, const struct change *change)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t column = 0; column < grid->key_columns; column++) {
        g_autofree char *name = grid->cell(grid->context, row, column);
        g_string_append_printf(names, "%s%s", column > 0 ? " / " : "", name);
    }
    return json_pack("{s:[o], s:s, s:I}", "keys", page_text(names->str), "unit",
                     page_unit(change->unit), "change", (json_int_t)row - 1);
}

/* Each worse change is a part, with NEW and BASE as its amounts. All are equally important. */
static void add_stacks(FILE *output, const struct change_grid *shown)
{
    struct call_tree *tree = call_tree_new();
    json_t *parts = json_array();
    for (size_t i = 0; i < shown->comparison->shown_count; i++) {
        const struct change *change = &g_array_index(shown->comparison->changes, struct change, i);
        const struct causes *causes = change->causes;
        if (!causes || causes->are_echo || causes->stack_count == 0)
            continue;
        for (size_t j = 0; j < causes->stack_count; j++) {
            const struct stack_work *work = &causes->stacks[j];
            call_tree_add(
                tree, NULL, work->stack,
                (struct call_tally){.part = (guint)json_array_size(parts),
                                    .amounts = {work->new, work->base},
                                    .importance = (work->new + work->base) / change->new});
        }
        json_array_append_new(parts, json_of_part(&shown->grid, i + 1, change));
    }
    page_add_calls(output, tree, json_pack("[s]", "change"), parts);
}

static void write_html(FILE *output, const struct comparison *comparison)
{
    struct change_grid shown;
    change_grid_init(&shown, comparison, 0, comparison->shown_count);
    json_t *fields = json_array(), *verdicts = json_array(), *notes = json_object();
    for (size_t i = 0; i + 1 < shown.grid.key_columns; i++)
        json_array_append_new(fields,
                              json_string(comparison->base->table->fields[shown.fields[i]].name));
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        json_array_append_new(verdicts, json_pack("{s:s, s:I, s:b}", "name", verdict_names[verdict],
                                                  "count", (json_int_t)comparison->counts[verdict],
                                                  "fails", verdict_fails(verdict)));
    page_gather_notes(notes, comparison->notes);
    g_autofree char *headline = comparison_headline(comparison);
    g_autofree char *method = comparison_method(comparison);
    g_autofree char *means = comparison_means(comparison);
    page_begin(output);
    page_add(output, "comparison",
             json_pack("{s:s, s:o, s:o, s:b, s:f, s:o, s:o, s:o, s:o, s:o, s:{s:I, s:I}}",
                       "headline", headline, "means", page_text(means), "method", page_text(method),
                       "passed", comparison->passed, "confidence", COMPARISON_CONFIDENCE, "base",
                       page_origin(comparison->base->table->dataset), "new",
                       page_origin(comparison->new->table->dataset), "fields", fields, "verdicts",
                       verdicts, "notes", notes, "repeats", "base",
                       (json_int_t)comparison->base->table->repeat_count, "new",
                       (json_int_t)comparison->new->table->repeat_count));
    page_add_list(output, "changes", comparison->shown_count, json_of_change, &shown);
    add_stacks(output, &shown);
    page_end(output);
}

static const struct compare_format html = {"html", write_html};
REGISTER(compare_format, html);
