#include "compare/render/cause_words.h"

#include "render/words.h"

bool causes_are_shown(const struct change *change)
{
    const struct causes *causes = change->causes;
    return causes && !causes->are_echo && (causes->count > 0 || causes->remark);
}

static const char *or_unknown(const char *name)
{
    return name ? name : "(unknown)";
}

static void add_function(GString *words, const struct cause *cause)
{
    g_string_append(words, or_unknown(cause->symbol));
    if (cause->line)
        g_string_append_printf(words, " at %s", cause->line);
}

char *words_for_cause(const struct cause *cause)
{
    GString *words = g_string_new(NULL);
    if (cause->is_program) {
        g_string_printf(words, "%s, ", or_unknown(cause->program));
        if (cause->base_processes > 0)
            g_string_append_printf(words, "started %.0f times, up from %.0f", cause->new_processes,
                                   cause->base_processes);
        else if (cause->new_processes >= 1.5)
            g_string_append_printf(words, "a new program, started %.0f times",
                                   cause->new_processes);
        else
            g_string_append(words, "a new program");
        if (cause->symbol) {
            g_string_append(words, "; mostly ");
            add_function(words, cause);
        }
        return g_string_free(words, FALSE);
    }
    add_function(words, cause);
    g_string_append_printf(words, " in %s",
                           or_unknown(cause->module ? cause->module : cause->program));
    if (cause->former_symbol)
        g_string_append_printf(words, ", in place of %s", cause->former_symbol);
    else if (cause->base == 0)
        g_string_append(words, ", no samples in BASE");
    return g_string_free(words, FALSE);
}

char **lines_for_causes(const struct change *change)
{
    const struct causes *causes = change->causes;
    if (!causes_are_shown(change))
        return NULL;
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    int width = 0;
    for (size_t i = 0; i < causes->count; i++) {
        const struct cause *cause = &causes->list[i];
        g_autofree char *amount = words_for_value(cause->new - cause->base, change->unit);
        g_autofree char *gain = g_strconcat("+", amount, NULL);
        g_autofree char *name = words_for_cause(cause);
        /* The first is the largest. */
        width = MAX(width, (int)strlen(gain));
        g_autofree char *line =
            g_strdup_printf("%3.0f%% of the rise  %*s  %s", 100 * cause->part, width, gain, name);
        g_strv_builder_add(lines, line);
    }
    if (causes->remark)
        g_strv_builder_add(lines, causes->remark);
    return g_strv_builder_end(lines);
}
