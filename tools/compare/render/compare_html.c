/* The page of a comparison. */
#include "compare/causes/contents.h"
#include "compare/render/cause_words.h"
#include "compare/render/compare_format.h"
#include "render/page.h"
#include "render/page_calls.h"
#include "render/page_table.h"

#include <math.h>

/* The lists of programs and functions share the first; each has room for the second in any case. */
enum { MOST_CONTENTS_IN_PAGE = 100000, LEAST_CONTENTS = 5 };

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

struct cut_contents {
    const struct comparison *comparison;
    size_t room; /* in each list of a change that is not worse */
};

static size_t room_for(const struct cut_contents *cut, size_t index)
{
    const struct change *change = &g_array_index(cut->comparison->changes, struct change, index);
    return change->verdict == VERDICT_WORSE ? MOST_CONTENTS : cut->room;
}

static size_t count_contents(const struct cut_contents *cut)
{
    size_t count = 0;
    for (size_t i = 0; i < cut->comparison->shown_count; i++) {
        const struct change_contents *contents = &cut->comparison->contents[i];
        count += MIN(contents->programs.count, room_for(cut, i)) +
                 MIN(contents->functions.count, room_for(cut, i));
    }
    return count;
}

static json_t *json_of_amount(double amount)
{
    return isfinite(amount) ? page_amount(amount) : json_null();
}

/* Lists, since there can be very many. See contentsOf() in changes.js. */
static json_t *json_of_list(const struct contents *contents, size_t room)
{
    if (contents->count == 0)
        return json_null();
    json_t *list = json_array();
    for (size_t i = 0; i < MIN(contents->count, room); i++) {
        const struct content *content = &contents->list[i];
        json_array_append_new(
            list, json_pack("[o, o, o, o]", page_text(content->name), page_text(content->module),
                            json_of_amount(content->base), json_of_amount(content->new)));
    }
    return json_pack("[o, s, I, o]", page_text(contents->measure->title),
                     page_unit(contents->measure->unit), (json_int_t)contents->count, list);
}

static json_t *json_of_contents(const void *context, size_t index)
{
    const struct cut_contents *cut = context;
    const struct change_contents *contents = &cut->comparison->contents[index];
    return json_pack("[o, o]", json_of_list(&contents->programs, room_for(cut, index)),
                     json_of_list(&contents->functions, room_for(cut, index)));
}

/* Apart from the changes, so that a browser parses them only once a row is opened. */
static void add_contents(FILE *output, const struct comparison *comparison)
{
    if (!comparison->contents)
        return;
    struct cut_contents cut = {comparison, MOST_CONTENTS};
    while (cut.room > LEAST_CONTENTS && count_contents(&cut) > MOST_CONTENTS_IN_PAGE)
        cut.room--;
    page_add_list(output, "contents", comparison->shown_count, json_of_contents, &cut);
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
    bool lacks_label = !change->key && json_array_size(keys) == 0;
    g_autofree char *event = g_strconcat(lacks_label ? "(all) " : "", change->event, NULL);
    json_t *object =
        json_pack("{s:o, s:o, s:s, s:s, s:o, s:b}", "keys", keys, "event", page_text(event), "unit",
                  page_unit(change->unit), "verdict", verdict_names[change->verdict], "why",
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
    add_contents(output, comparison);
    add_stacks(output, &shown);
    page_end(output);
}

static const struct compare_format html = {"html", write_html, .shows_contents = true};
REGISTER(compare_format, html);
