#include "compare/render/compare_format.h"

static void write_text(FILE *output, const struct comparison *comparison)
{
    g_autofree char *headline = comparison_headline(comparison);
    write_styled_line(output, headline, comparison->passed ? STYLE_GOOD : STYLE_BAD);
    fputc('\n', output);
    struct change_grid shown;
    change_grid_init(&shown, comparison, 0, comparison->shown_count);
    grid_write_text(output, &shown.grid);
    if (comparison->shown_count < comparison->changes->len)
        fprintf(output, "(and %zu more)\n", comparison->changes->len - comparison->shown_count);
    fputc('\n', output);
    g_autofree char *method = comparison_method(comparison);
    write_styled_line(output, method, STYLE_PLAIN);
    for (guint i = 0; i < comparison->notes->len; i++) {
        const struct note *note = &g_array_index(comparison->notes, struct note, i);
        g_autofree char *line = g_strconcat(note->is_gap ? "warning: " : "", note->text, NULL);
        write_styled_line(output, line, note->is_gap ? STYLE_BAD : STYLE_PLAIN);
    }
}

static const struct compare_format text = {"text", write_text};
REGISTER(compare_format, text);
