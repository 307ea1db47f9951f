#include "render/grid.h"

#include "support/messages.h"
#include "support/terminal.h"

enum { COLUMN_GAP = 2, NARROWEST_NAME = 8, WIDEST_PADDED_NAME = 100 };

struct layout {
    size_t limit; /* the terminal's width; 0 for a pipe or a file, where names stay whole */
    const size_t *widths;
};

static void write_line(FILE *output, const char *text, enum grid_style style)
{
    static const char *const codes[] = {"", "\033[1m", "\033[32m", "\033[31m"};
    if (style != STYLE_PLAIN && terminal_has_colour(output))
        fprintf(output, "%s%s\033[0m\n", codes[style], text);
    else
        fprintf(output, "%s\n", text);
}

void write_styled_line(FILE *output, const char *text, enum grid_style style)
{
    g_autofree char *safe = printable(text);
    write_line(output, safe, style);
}

static char *safe_cell(const struct grid *grid, size_t row, size_t column)
{
    g_autofree char *text = grid->cell(grid->context, row, column);
    return printable(text);
}

/* Names differ at their starts or at their ends, so it is the middle that goes. */
static char *shorten(const char *text, size_t width)
{
    glong length = g_utf8_strlen(text, -1);
    for (glong kept = MIN(length, (glong)width - 3);; kept--) {
        g_autofree char *head = g_utf8_substring(text, 0, kept / 2);
        g_autofree char *shorter =
            g_strconcat(head, "...", g_utf8_offset_to_pointer(text, length - (kept + 1) / 2), NULL);
        if (kept == 0 || text_width(shorter) <= width)
            return g_steal_pointer(&shorter);
    }
}

static void add_cell(GString *line, const struct grid *grid, size_t row, size_t column,
                     const struct layout *layout)
{
    size_t width = layout->widths[column];
    g_autofree char *whole = safe_cell(grid, row, column);
    g_autofree char *shorter =
        layout->limit && text_width(whole) > width ? shorten(whole, width) : NULL;
    const char *text = shorter ? shorter : whole;
    int padding = (int)(width - MIN(text_width(text), width));
    bool is_name = column < grid->key_columns;
    g_string_append_printf(line, "%*s%s%*s", is_name ? 0 : padding, "", text,
                           (is_name ? padding : 0) + COLUMN_GAP, "");
}

static void write_details(FILE *output, const struct grid *grid, size_t row)
{
    g_auto(GStrv) details = grid->details(grid->context, row);
    for (char **detail = details; detail && *detail; detail++) {
        g_autofree char *line = g_strconcat("    ", *detail, NULL);
        write_styled_line(output, line, STYLE_PLAIN);
    }
}

static void write_block(FILE *output, const struct grid *grid, const struct layout *layout,
                        size_t first, size_t end)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t row = 0; row < grid->row_count; row++) {
        g_string_truncate(line, 0);
        for (size_t column = 0; column < end; column++)
            if (column < grid->key_columns || column >= first)
                add_cell(line, grid, row, column, layout);
        enum grid_style style = grid->style ? grid->style(grid->context, row) : STYLE_PLAIN;
        write_line(output, g_strchomp(line->str), row == 0 ? STYLE_STRONG : style);
        if (grid->details && end == grid->column_count)
            write_details(output, grid, row);
    }
}

static size_t width_of(const size_t *widths, size_t first, size_t end)
{
    size_t width = 0;
    for (size_t column = first; column < end; column++)
        width += widths[column] + COLUMN_GAP;
    return width;
}

static void narrow_names(const struct grid *grid, size_t *widths, size_t limit)
{
    while (width_of(widths, 0, grid->key_columns) > limit / 2 &&
           width_of(widths, 0, grid->column_count) > limit + COLUMN_GAP) {
        size_t *widest = widths;
        for (size_t column = 1; column < grid->key_columns; column++)
            widest = widths[column] > *widest ? &widths[column] : widest;
        if (*widest <= NARROWEST_NAME)
            return;
        --*widest;
    }
}

void grid_write_text(FILE *output, const struct grid *grid)
{
    g_autofree size_t *widths = g_new0(size_t, grid->column_count);
    size_t limit = terminal_width(output);
    for (size_t row = 0; row < grid->row_count; row++) {
        for (size_t column = 0; column < grid->column_count; column++) {
            g_autofree char *text = safe_cell(grid, row, column);
            /* One long name must not push every row's numbers out of sight. */
            if (limit || text_width(text) <= WIDEST_PADDED_NAME)
                widths[column] = MAX(widths[column], text_width(text));
        }
    }
    if (limit)
        narrow_names(grid, widths, limit);
    size_t names = width_of(widths, 0, grid->key_columns);
    size_t first = grid->key_columns;
    do {
        size_t end = MIN(first + 1, grid->column_count);
        while (end < grid->column_count &&
               (!limit || names + width_of(widths, first, end + 1) <= limit + COLUMN_GAP))
            end++;
        if (first > grid->key_columns)
            fputc('\n', output);
        write_block(output, grid, &(struct layout){limit, widths}, first, end);
        first = end;
    } while (first < grid->column_count);
}
