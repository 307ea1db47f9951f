#include "render/balance_grid.h"
#include "render/format.h"
#include "render/report_grid.h"

static void write_balance(FILE *output, const struct report *report)
{
    struct balance_grid shown;
    if (!balance_grid_init(&shown, report))
        return;
    g_autofree char *headline = balance_grid_headline(&shown);
    fputc('\n', output);
    write_styled_line(output, headline, STYLE_PLAIN);
    fputc('\n', output);
    grid_write_text(output, &shown.grid);
}

static gboolean write_text(FILE *output, const struct report *report, GError **error)
{
    (void)error;
    g_autofree char *headline = report_headline(report);
    fprintf(output, "%s\n\n", headline);
    struct report_grid shown;
    report_grid_init(&shown, report);
    grid_write_text(output, &shown.grid);
    write_balance(output, report);
    if (shown.legend->len + report->notes->len > 0)
        fputc('\n', output);
    for (guint i = 0; i < report->notes->len; i++) {
        const struct note *note = &g_array_index(report->notes, struct note, i);
        g_autofree char *line = g_strconcat(note->is_gap ? "gap: " : "", note->text, NULL);
        write_styled_line(output, line, note->is_gap ? STYLE_BAD : STYLE_PLAIN);
    }
    for (guint i = 0; i < shown.legend->len; i++)
        write_styled_line(output, shown.legend->pdata[i], STYLE_PLAIN);
    report_grid_clear(&shown);
    return TRUE;
}

static const struct format text = {"text", .includes_notes = true, .write = write_text};
REGISTER(format, text);
