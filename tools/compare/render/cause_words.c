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
        g_string_append(words, cause->is_exact ? ", not run in BASE" : ", no samples in BASE");
    return g_string_free(words, FALSE);
}

char *words_for_callers(const struct cause *cause)
{
    enum { LONG_LINE = 100, FEWEST_CALLERS = 2 };
    if (!cause->callers)
        return NULL;
    GString *words = g_string_new("called by ");
    for (size_t i = 0; cause->callers[i]; i++) {
        bool fits = i < FEWEST_CALLERS || words->len + strlen(cause->callers[i]) < LONG_LINE;
        g_string_append_printf(words, "%s%s", i ? " < " : "", fits ? cause->callers[i] : "...");
        if (!fits)
            break;
    }
    return g_string_free(words, FALSE);
}

char *words_for_gain(const struct change *change, const struct cause *cause)
{
    const struct cause *largest = change->causes->list;
    g_autofree char *widest = words_for_value(largest->new - largest->base, change->unit);
    g_autofree char *amount = words_for_value(cause->new - cause->base, change->unit);
    g_autofree char *gain = g_strconcat("+", amount, NULL);
    return g_strdup_printf("%3.0f%% of the rise  %*s  ", 100 * cause->part, (int)strlen(widest) + 1,
                           gain);
}

char **lines_for_causes(const struct change *change)
{
    const struct causes *causes = change->causes;
    if (!causes_are_shown(change))
        return NULL;
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    for (const struct cause *cause = causes->list; cause < causes->list + causes->count; cause++) {
        g_autofree char *gain = words_for_gain(change, cause), *name = words_for_cause(cause);
        g_autofree char *line = g_strconcat(gain, name, NULL), *callers = words_for_callers(cause);
        g_strv_builder_add(lines, line);
        if (!callers)
            continue;
        g_autofree char *indented = g_strdup_printf("%*s  %s", (int)strlen(gain), "", callers);
        g_strv_builder_add(lines, indented);
    }
    if (causes->remark)
        g_strv_builder_add(lines, causes->remark);
    return g_strv_builder_end(lines);
}
