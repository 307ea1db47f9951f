#include "core/config/settings.h"

#include "core/base/environment.h"
#include "core/base/files.h"
#include "core/base/glob.h"
#include "core/base/spelling.h"
#include "core/config/file_pattern.h"

#include <string.h>

#define DEFAULT_EVENTS                                                            \
    "task-clock,page-faults,context-switches,cpu-migrations,cycles,instructions," \
    "cache-misses,branch-misses"

const struct setting_definition setting_definitions[SETTING_COUNT] = {
    [SETTING_EVENTS] = {"counters", "events", "PRETALLY_EVENTS", .fallback = DEFAULT_EVENTS},
    [SETTING_SPLIT] = {"counters", "split", "PRETALLY_SPLIT", "none", "none|cpu|thread",
                       .kind = KIND_CHOICE},
    [SETTING_INTERVAL] = {"counters", "interval", "PRETALLY_INTERVAL", "0",
                          .kind = KIND_MILLISECONDS},
    [SETTING_SAMPLE] = {"counters", "sample", "PRETALLY_SAMPLE", "off",
                        .kind = KIND_EVENT_OR_SWITCH},
    [SETTING_SAMPLE_RATE] = {"counters", "sample_rate", "PRETALLY_SAMPLE_RATE", "1000",
                             .kind = KIND_HERTZ},
    [SETTING_STACKS] = {"counters", "stacks", "PRETALLY_STACKS", "off", .kind = KIND_SWITCH},
    [SETTING_DIR] = {"output", "dir", "PRETALLY_DIR", .fallback = "pretally.out"},
    [SETTING_FILE] = {"output", "file", "PRETALLY_FILE", "%e.%h.%p.jsonl",
                      .kind = KIND_FILE_PATTERN},
    [SETTING_LABEL] = {"output", "label", "PRETALLY_LABEL", .kind = KIND_TEXT},
    [SETTING_TEST] = {"output", "test", "PRETALLY_TEST", .kind = KIND_TEXT},
    [SETTING_TEST_VARIABLES] = {"output", "test_variables", "PRETALLY_TEST_VARIABLES",
                                .kind = KIND_TEXT},
    [SETTING_ARGS] = {"output", "args", "PRETALLY_ARGS", "on", .kind = KIND_SWITCH},
    [SETTING_QUIET] = {"output", "quiet", "PRETALLY_QUIET", "off", .kind = KIND_SWITCH},
    [SETTING_INCLUDE] = {"filter", "include", "PRETALLY_INCLUDE", .kind = KIND_NAME_GLOBS},
    [SETTING_EXCLUDE] = {"filter", "exclude", "PRETALLY_EXCLUDE", .kind = KIND_NAME_GLOBS},
    [SETTING_SIGNALS] = {"process", "signals", "PRETALLY_SIGNALS", "on", .kind = KIND_SWITCH},
    [SETTING_FOLLOW] = {"process", "follow", "PRETALLY_FOLLOW", "off", .kind = KIND_SWITCH},
    [SETTING_PRESETS] = {"presets", "presets", .kind = KIND_TABLE},
    [SETTING_METRICS] = {"metrics", "metrics", .kind = KIND_TABLE, .tool_only = true},
    [SETTING_THRESHOLDS] = {"thresholds", "thresholds", .kind = KIND_TABLE, .tool_only = true},
};

const char *settings_get(const struct settings *settings, enum setting setting)
{
    const char *value = settings->values[setting];
    return value ? value : setting_definitions[setting].fallback;
}

bool settings_on(const struct settings *settings, enum setting setting)
{
    return strcmp(settings_get(settings, setting), "on") == 0;
}

uint64_t settings_number(const struct settings *settings, enum setting setting)
{
    uint64_t number = 0;
    return span_number(span_of(settings_get(settings, setting)), 10, &number) ? number : 0;
}

/* Replaces `value` with the list's own spelling of it. */
static bool choose(struct span *value, const char *choices)
{
    for (struct span rest = span_of(choices); rest.length > 0;) {
        struct span choice = span_take(&rest, '|');
        TEXT_ON_STACK(word, 16);
        text_add_span(&word, choice);
        if (span_is_caseless(*value, word.data)) {
            *value = choice;
            return true;
        }
    }
    return false;
}

static bool refuse(struct span value, const char *expected, const char *choices, struct text *why)
{
    text_add(why, "'");
    text_add_bytes(why, value.start, value.length < 80 ? value.length : 80);
    text_add_all(why, "' is not ", expected);
    struct spelling spelling = {.typed = value};
    spelling_offer_choices(&spelling, choices);
    spelling_suggest(&spelling, why);
    return false;
}

#define ON_WORDS "on|yes|true|1"
#define OFF_WORDS "off|no|false|none|0"

static bool check_switch(struct span *value, struct text *why)
{
    if (choose(value, ON_WORDS))
        *value = span_of("on");
    else if (choose(value, OFF_WORDS))
        *value = span_of("off");
    else
        return refuse(*value, "on or off", "on|off|yes|no|true|false", why);
    return true;
}

static bool check_choice(struct span *value, const struct setting_definition *definition,
                         struct text *why)
{
    if (choose(value, OFF_WORDS))
        *value = span_of(definition->fallback);
    else if (!choose(value, definition->choices))
        return refuse(*value, "a valid choice", definition->choices, why);
    return true;
}

/* Leaves the digits alone in `value`. The unit has two letters, and may be left out. */
static bool take_quantity(struct span *value, const char *unit, uint64_t least, uint64_t most)
{
    struct span digits = *value;
    if (digits.length > 2 && span_is_caseless(span_from(digits, digits.length - 2), unit))
        digits = span_trim((struct span){digits.start, digits.length - 2});
    uint64_t number;
    if (!span_number(digits, 10, &number) || number < least || number > most)
        return false;
    *value = digits;
    return true;
}

static bool check_milliseconds(struct span *value, struct text *why)
{
    const uint64_t one_day = 86400000;
    if (choose(value, OFF_WORDS))
        *value = span_of("0");
    return take_quantity(value, "ms", 0, one_day) ||
           refuse(*value, "off or a whole number of milliseconds, up to 86400000", NULL, why);
}

static bool check_value(const struct setting_definition *definition, struct span *value,
                        struct text *why)
{
    if (value->length > SETTING_LONGEST_VALUE) {
        text_add(why, "the value is longer than 4096 bytes; shorten it");
        return false;
    }
    switch (definition->kind) {
    case KIND_SWITCH:
        return check_switch(value, why);
    case KIND_CHOICE:
        return check_choice(value, definition, why);
    case KIND_MILLISECONDS:
        return check_milliseconds(value, why);
    case KIND_HERTZ:
        return take_quantity(value, "hz", 1, 100000) ||
               refuse(*value, "a whole number of samples a second, from 1 to 100000", NULL, why);
    case KIND_NAME_GLOBS:
        return !(span_has(*value, '/') || span_has(*value, '"') || span_has(*value, '\'')) ||
               refuse(*value,
                      "a list of base names; write it as sh, *-config, without folders or inner "
                      "quotes",
                      NULL, why);
    case KIND_EVENT_OR_SWITCH:
        check_switch(value, &(struct text){(char[1]){0}, .size = 1});
        return true;
    default:
        return true;
    }
}

bool settings_set(struct settings *settings, enum setting setting, struct span value,
                  struct text *why)
{
    const struct setting_definition *definition = &setting_definitions[setting];
    if (span_trim(value).length == 0) {
        settings->values[setting] = NULL;
        return true;
    }
    if (definition->kind != KIND_TEXT)
        value = span_trim(value);
    if (!check_value(definition, &value, why))
        return false;
    const char *stored = arena_copy(settings->arena, value);
    TEXT_ON_STACK(unused, 1);
    if (definition->kind == KIND_FILE_PATTERN &&
        !file_pattern_prepare(&unused, stored, &(struct pattern_values){0}, why))
        return false;
    settings->values[setting] = stored;
    return true;
}

int settings_anchor_dir(struct settings *settings, char *const *envp)
{
    const char *dir = settings_get(settings, SETTING_DIR);
    if (dir[0] == '/')
        return 0;
    struct text absolute = arena_text(settings->arena);
    const char *home = environment_get(envp, "HOME");
    /* Bazel discards what a test writes anywhere else. */
    const char *kept = environment_get(envp, "TEST_UNDECLARED_OUTPUTS_DIR");
    if (!settings->values[SETTING_DIR] && kept && kept[0] == '/') {
        text_add_all(&absolute, kept, "/", dir);
    } else if (strncmp(dir, "~/", 2) == 0 && home && home[0] == '/') {
        text_add_all(&absolute, home, dir + 1);
    } else {
        int error = path_add_absolute(&absolute, dir);
        if (error)
            return error;
    }
    settings->values[SETTING_DIR] = arena_keep(settings->arena, &absolute);
    return 0;
}

static const char *patterns_for(const struct settings *settings, enum setting setting,
                                char *const *envp)
{
    const char *given = environment_get(envp, setting_definitions[setting].variable);
    bool anew = given && span_hash(span_of(given)) != settings->seen[setting];
    return anew ? given : settings->values[setting];
}

bool settings_admit(const struct settings *settings, const char *program, char *const *envp)
{
    const char *include = patterns_for(settings, SETTING_INCLUDE, envp);
    /* In a shell that exports LD_PRELOAD, a report would show itself as still running. */
    if (include && include[0] ? !glob_list_matches(include, program)
                              : strcmp(program, "pretally") == 0)
        return false;
    return !glob_list_matches(patterns_for(settings, SETTING_EXCLUDE, envp), program);
}

bool settings_have_filter(const struct settings *settings)
{
    return span_of(settings->values[SETTING_INCLUDE]).length > 0 ||
           span_of(settings->values[SETTING_EXCLUDE]).length > 0;
}

bool settings_table_next(struct span *rest, struct span *key, struct span *value)
{
    if (rest->length == 0)
        return false;
    *value = span_take(rest, '\n');
    *key = span_take(value, '=');
    return true;
}
