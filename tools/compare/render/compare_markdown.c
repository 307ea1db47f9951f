/* A comment for a pull request: what changed is in sight, and the rest is folded away. */
#include "compare/render/cause_words.h"
#include "compare/render/compare_format.h"
#include "render/markdown.h"

#include <stdlib.h>

/* GitHub refuses a comment of more than 65,536 characters. */
enum { MOST_BYTES = 60000, MOST_CHANGES = 1024, MOST_NOTES = 20 };

static void write_escaped(FILE *output, const char *before, const char *text)
{
    g_autofree char *safe = markdown_text(text);
    fprintf(output, "%s%s\n", before, safe);
}

static void write_table(FILE *output, const struct comparison *comparison)
{
    struct change_grid shown;
    change_grid_init(&shown, comparison, 0, comparison->changes->len);
    fputc('\n', output);
    grid_write_markdown(output, &shown.grid);
}

static void write_cause_list(FILE *output, const struct change *change)
{
    const struct causes *causes = change->causes;
    fputc('\n', output);
    for (const struct cause *cause = causes->list; cause < causes->list + causes->count; cause++) {
        g_autofree char *gain = words_for_gain(change, cause), *name = words_for_cause(cause);
        g_autofree char *line = g_strconcat(gain, name, NULL), *callers = words_for_callers(cause);
        write_escaped(output, "> - ", line);
        if (callers)
            write_escaped(output, ">   - ", callers);
    }
    if (causes->remark)
        write_escaped(output, "> - ", causes->remark);
}

/* A table has no room for them, so they follow it, each under the names of its row. */
static void write_causes(FILE *output, const struct comparison *comparison)
{
    struct change_grid shown;
    change_grid_init(&shown, comparison, 0, comparison->changes->len);
    const struct grid *grid = &shown.grid;
    for (size_t row = 1; row < grid->row_count; row++) {
        const struct change *change = &g_array_index(comparison->changes, struct change, row - 1);
        if (!causes_are_shown(change))
            continue;
        g_autoptr(GString) names = g_string_new("Causes of the rise in");
        for (size_t column = 0; column < grid->key_columns; column++) {
            g_autofree char *name = grid->cell(grid->context, row, column);
            g_string_append_printf(names, "%s %s", column > 0 ? " /" : "", name);
        }
        write_escaped(output, "\n", g_string_append_c(names, ':')->str);
        write_cause_list(output, change);
    }
}

static bool is_clear_change(enum verdict verdict)
{
    return verdict_is_notable(verdict) && verdict != VERDICT_UNCERTAIN;
}

static bool is_no_clear_change(enum verdict verdict)
{
    return !is_clear_change(verdict);
}

static void write_comment(FILE *output, const struct comparison *comparison, size_t most)
{
    g_autofree char *headline = comparison_headline(comparison);
    write_escaped(output, "### ", headline);
    g_autofree char *means = comparison_means(comparison);
    if (means)
        write_escaped(output, "\n", means);
    struct comparison part = *comparison;
    g_autoptr(GArray) notable = changes_select(comparison, is_clear_change);
    part.changes = g_array_set_size(notable, MIN(notable->len, (guint)most));
    if (notable->len > 0)
        write_table(output, &part);
    write_causes(output, &part);

    g_autofree char *method = comparison_method(comparison);
    write_escaped(output, "\n- ", method);
    for (size_t i = 0; i < MIN(comparison->notes->len, MOST_NOTES); i++) {
        const struct note *note = &g_array_index(comparison->notes, struct note, i);
        write_escaped(output, note->is_gap ? "- **Warning:** " : "- ", note->text);
    }

    g_autoptr(GArray) others = changes_select(comparison, is_no_clear_change);
    part.changes = g_array_set_size(others, MIN(others->len, (guint)most - notable->len));
    if (others->len > 0) {
        fprintf(output, "\n<details><summary>%u without a clear change</summary>\n", others->len);
        write_table(output, &part);
        fputs("\n</details>\n", output);
    }
    guint left_out = comparison->changes->len - notable->len - others->len;
    if (left_out > 0)
        fprintf(output, "\n%u more are not shown.\n", left_out);
}

static void write_markdown(FILE *output, const struct comparison *comparison)
{
    for (size_t most = MOST_CHANGES;; most = most * 3 / 4) {
        g_autofree char *comment = NULL;
        size_t size = 0;
        FILE *draft = open_memstream(&comment, &size);
        write_comment(draft, comparison, most);
        fclose(draft);
        if (size <= MOST_BYTES || most == 0) {
            fputs(comment, output);
            return;
        }
    }
}

static const struct compare_format markdown = {"markdown", .write = write_markdown};
REGISTER(compare_format, markdown);
