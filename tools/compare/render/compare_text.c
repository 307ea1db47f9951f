#include "compare/render/compare_format.h"

/* On a busy machine, most rows can be uncertain. */
enum { MOST_UNCERTAIN_SHOWN = 5 };

static GArray *select_notable(const struct comparison *comparison)
{
    GArray *notable = changes_select(comparison, verdict_is_notable);
    guint first = 0, count = (guint)comparison->counts[VERDICT_UNCERTAIN];
    for (enum verdict verdict = 0; verdict < VERDICT_UNCERTAIN; verdict++)
        first += (guint)comparison->counts[verdict];
    if (count > MOST_UNCERTAIN_SHOWN)
        g_array_remove_range(notable, first + MOST_UNCERTAIN_SHOWN, count - MOST_UNCERTAIN_SHOWN);
    return notable;
}

static void write_changes(FILE *output, const struct comparison *comparison)
{
    struct comparison part = *comparison;
    g_autoptr(GArray) notable = NULL;
    /* Where nothing was judged, the rows say why. */
    if (comparison->folds && comparison_count_judged(comparison) > 0) {
        part.changes = notable = select_notable(comparison);
        part.shown_count = notable->len;
    }
    struct change_grid shown;
    change_grid_init(&shown, &part, 0, part.shown_count);
    if (part.shown_count == 0)
        return;
    fputc('\n', output);
    grid_write_text(output, &shown.grid);
    size_t rest = comparison->changes->len - part.shown_count;
    if (rest > 0)
        fprintf(output, "(and %zu more%s)\n", rest, notable ? ", which --all lists" : "");
}

static void write_text(FILE *output, const struct comparison *comparison)
{
    g_autofree char *headline = comparison_headline(comparison);
    write_styled_line(output, headline,
                      comparison->passed && !comparison->caution ? STYLE_GOOD : STYLE_BAD);
    g_autofree char *means = comparison_means(comparison);
    if (means)
        write_styled_line(output, means, STYLE_PLAIN);
    write_changes(output, comparison);
    fputc('\n', output);
    g_autofree char *method = comparison_method(comparison);
    write_styled_line(output, method, STYLE_PLAIN);
    for (guint i = 0; i < comparison->notes->len; i++) {
        const struct note *note = &g_array_index(comparison->notes, struct note, i);
        g_autofree char *line = g_strconcat(note->is_gap ? "warning: " : "", note->text, NULL);
        write_styled_line(output, line, note->is_gap ? STYLE_BAD : STYLE_PLAIN);
    }
}

static const struct compare_format text = {"text", .write = write_text};
REGISTER(compare_format, text);
