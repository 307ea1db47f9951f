#include "core/record/left_out.h"

#include "core/base/json_text.h"
#include "core/record/record_lines.h"

/* Each link is a JSON object, and ends with a separator, which JSON would escape. */
enum { MOST_CHAIN_BYTES = 2 * RECORD_MOST_ARGUMENT_BYTES };

/* Recipes and compiles have long commands; those that name a test are mostly short. */
static void drop_longest_link(struct text *chain)
{
    struct span longest = {0};
    for (struct span rest = {chain->data, chain->length}; rest.length > 0;) {
        struct span link = span_take(&rest, ARGUMENT_SEPARATOR[0]);
        longest = link.length > longest.length ? link : longest;
    }
    size_t to = (size_t)(longest.start - chain->data);
    for (size_t from = to + longest.length + 1; from < chain->length; from++)
        chain->data[to++] = chain->data[from];
    text_truncate(chain, to);
}

const char *left_out_extend(const char *chain, const char *exe, char *const *argv,
                            char *const *envp, const struct settings *settings)
{
    if (!settings_on(settings, SETTING_ARGS))
        return NULL;
    struct text longer = arena_text(settings->arena);
    text_add_all(&longer, chain ? chain : "", "{");
    json_put_string(&longer, "exe", exe);
    line_add_working_folder(&longer);
    line_add_arguments(&longer, argv);
    json_add_key(&longer, "vars");
    line_add_variables(&longer, envp, settings);
    text_add(&longer, "}" ARGUMENT_SEPARATOR);
    if (longer.overflowed)
        return NULL;
    while (longer.length > MOST_CHAIN_BYTES)
        drop_longest_link(&longer);
    return longer.length ? arena_keep(settings->arena, &longer) : NULL;
}

void line_add_left_out(struct text *text, const char *chain, const struct settings *settings)
{
    if (!chain || !settings_on(settings, SETTING_ARGS))
        return;
    json_add_key(text, "left_out");
    text_add_char(text, '[');
    for (struct span rest = span_of(chain); rest.length > 0;) {
        json_add_comma(text);
        text_add_span(text, span_take(&rest, ARGUMENT_SEPARATOR[0]));
    }
    text_add_char(text, ']');
}
