#include "render/markdown.h"

#include "render/balance_grid.h"
#include "render/format.h"
#include "render/report_grid.h"
#include "support/messages.h"

#include <string.h>

/* GitHub finds mentions, references, links, emoji and formulas after it has parsed the Markdown:
 * a backslash does not stop those, and only code is spared. */
static bool needs_code_span(const char *word)
{
    const char *colon = strchr(word, ':');
    return strpbrk(word, "@#$") || (colon && colon[1]) || strcasestr(word, "www.");
}

static void add_code_span(GString *markdown, const char *word, bool in_cell)
{
    g_autoptr(GString) fence = g_string_new("`");
    while (strstr(word, fence->str))
        g_string_append_c(fence, '`');
    g_autoptr(GString) code = g_string_new(word);
    if (in_cell)
        g_string_replace(code, "|", "\\|", 0);
    const char *padding = fence->len > 1 ? " " : "";
    g_string_append_printf(markdown, "%s%s%s%s%s", fence->str, padding, code->str, padding,
                           fence->str);
}

static void add_escaped(GString *markdown, const char *word, bool starts_line)
{
    const char *after_number = word + strspn(word, "0123456789");
    for (const char *next = word; *next; next++) {
        bool starts_block = starts_line && (next == word ? strchr("-+=", *next) != NULL
                                                         : next == after_number && !next[1]);
        if (strchr("\\`*_[]<>&|~", *next) || (starts_block && g_ascii_ispunct(*next)))
            g_string_append_c(markdown, '\\');
        g_string_append_c(markdown, *next);
    }
}

static char *escaped(const char *text, bool in_cell)
{
    g_autofree char *safe = printable(text);
    g_auto(GStrv) words = g_strsplit(g_strstrip(safe), " ", -1);
    GString *markdown = g_string_new(NULL);
    for (char **word = words; *word; word++) {
        if (word != words)
            g_string_append_c(markdown, ' ');
        if (needs_code_span(*word))
            add_code_span(markdown, *word, in_cell);
        else
            add_escaped(markdown, *word, word == words && !in_cell);
    }
    return g_string_free(markdown, FALSE);
}

char *markdown_text(const char *text)
{
    return escaped(text, false);
}

static void write_row(FILE *output, const struct grid *grid, size_t row)
{
    enum grid_style style = row > 0 && grid->style ? grid->style(grid->context, row) : STYLE_PLAIN;
    for (size_t column = 0; column < grid->column_count; column++) {
        g_autofree char *text = grid->cell(grid->context, row, column);
        g_autofree char *cell = escaped(text, true);
        const char *mark = cell[0] && (style == STYLE_STRONG || style == STYLE_BAD) ? "**" : "";
        fprintf(output, "| %s%s%s ", mark, cell, mark);
    }
    fputs("|\n", output);
}

void grid_write_markdown(FILE *output, const struct grid *grid)
{
    write_row(output, grid, 0);
    for (size_t column = 0; column < grid->column_count; column++)
        fputs(column < grid->key_columns ? "|:--" : "|--:", output);
    fputs("|\n", output);
    for (size_t row = 1; row < grid->row_count; row++)
        write_row(output, grid, row);
}

static void write_item(FILE *output, const char *label, const char *text)
{
    g_autofree char *item = markdown_text(text);
    fprintf(output, "- %s%s\n", label, item);
}

static void write_notes(FILE *output, const struct report *report, bool gaps)
{
    for (guint i = 0; i < report->notes->len; i++) {
        const struct note *note = &g_array_index(report->notes, struct note, i);
        if (note->is_gap == gaps)
            write_item(output, gaps ? "**Gap:** " : "", note->text);
    }
}

static void write_balance(FILE *output, const struct report *report)
{
    struct balance_grid shown;
    if (!balance_grid_init(&shown, report))
        return;
    g_autofree char *headline = balance_grid_headline(&shown), *safe = markdown_text(headline);
    fprintf(output, "**%s**\n\n", safe);
    grid_write_markdown(output, &shown.grid);
    fputc('\n', output);
}

static gboolean write_markdown(FILE *output, const struct report *report, GError **error)
{
    (void)error;
    g_autofree char *headline = report_headline(report);
    fprintf(output, "**%s**\n\n", headline);
    write_notes(output, report, true);
    if (report_has_gaps(report))
        fputc('\n', output);
    struct report_grid shown;
    report_grid_init(&shown, report);
    grid_write_markdown(output, &shown.grid);
    fputc('\n', output);
    write_balance(output, report);
    write_notes(output, report, false);
    for (guint i = 0; i < shown.legend->len; i++)
        write_item(output, "", shown.legend->pdata[i]);
    report_grid_clear(&shown);
    return TRUE;
}

static const struct format markdown = {"markdown", .includes_notes = true, .write = write_markdown};
REGISTER(format, markdown);
