/* A line for each stack, as flame graph tools read them. The other keys are its outermost frames.
 */
#include "render/format.h"
#include "render/words.h"
#include "support/messages.h"

#include <inttypes.h>

static gboolean write_folded(FILE *output, const struct report *report, GError **error)
{
    (void)error;
    const struct table *table = report->table;
    int stack = table_find_field(table, "stack"), event = table_find_field(table, "event");
    g_autofree bool *is_prefix = g_new(bool, table->field_count);
    for (size_t i = 0; i < table->field_count; i++)
        is_prefix[i] = (int)i != stack && field_is_shown(table, i);
    for (size_t r = 0; r < table->rows->len; r++) {
        const struct row *row = table->rows->pdata[r];
        g_autoptr(GString) line = g_string_new(NULL);
        for (size_t i = 0; i < table->field_count; i++) {
            g_autofree char *words =
                is_prefix[i] ? words_for_key(&table->fields[i], &row->key[i]) : NULL;
            if (words)
                g_string_append_printf(line, "%s;", g_strdelimit(words, ";", ':'));
        }
        g_autofree char *frames = stack_spelling(row->key[stack].stack);
        g_autofree char *safe = printable(g_string_append(line, frames)->str);
        /* A clock's samples all weigh the same, and the readers call their numbers samples. */
        bool counts_samples = !is_prefix[event] && event_is_clock(row->key[event].text);
        fprintf(output, "%s %" PRIu64 "\n", safe,
                counts_samples ? row->sums.samples : row->sums.weight);
    }
    return TRUE;
}

static const struct format folded = {"folded", "total", "stack", .write = write_folded};
REGISTER(format, folded);
