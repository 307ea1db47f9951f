#include "collect/setup.h"
#include "commands/command.h"

#include <stdio.h>

enum { FORMAT = SETUP_FIRST_FREE_TAG };

static const struct option_spec env_options[] = {
    {"format", 0, "shell|plain|docker",
     "export lines (the default); NAME=value lines, for\n$GITHUB_ENV or --env-file; or ENV lines",
     FORMAT},
    {0},
};

static const struct usage_spec usage = {
    "pretally env [OPTION]...",
    "Prints the variables under which every program is counted, with the settings resolved.\n"
    "Records hold each program's arguments, which can be secrets; PRETALLY_ARGS=off omits them.",
    "  eval \"$(pretally env -o counts -e ipc)\"\n"
    "  pretally env --format plain -o counts >> \"$GITHUB_ENV\"\n",
    (const struct option_spec *const[]){setup_options, env_options, NULL},
    .stops_at_operand = false,
};

struct env_flags {
    struct setup_flags setup;
    const char *format;
};

static void take_option(const struct option_spec *option, const char *value, void *context)
{
    static const char *const formats[] = {"shell", "plain", "docker", NULL};
    struct env_flags *flags = context;
    if (option->tag != FORMAT)
        setup_take_option(option, value, &flags->setup);
    else if (g_strv_contains(formats, value))
        flags->format = value;
    else
        fail("unknown format '%s'%s", value, suggestion(value, formats));
}

static void add_export(GString *exports, const char *format, const char *entry)
{
    g_auto(GStrv) parts = g_strsplit(entry, "=", 2);
    if (strcmp(format, "shell") == 0) {
        g_autofree char *quoted = g_shell_quote(parts[1]);
        g_string_append_printf(exports, "export %s=%s\n", parts[0], quoted);
        return;
    }
    if (strpbrk(entry, "\r\n"))
        fail("%s holds a line break, which the format '%s' cannot; remove it", parts[0], format);
    if (strcmp(format, "plain") == 0) {
        g_string_append_printf(exports, "%s\n", entry);
        return;
    }
    g_string_append_printf(exports, "ENV %s=\"", parts[0]);
    for (const char *next = parts[1]; *next; next++)
        g_string_append_printf(exports, "%s%c", strchr("\\\"$", *next) ? "\\" : "", *next);
    g_string_append(exports, "\"\n");
}

static int env(char **argv)
{
    struct env_flags flags = {.format = "shell"};
    char **operands = options_parse(&usage, argv, take_option, &flags);
    if (operands[0])
        fail("env takes options only, and not '%s'; to run a command, use `pretally run`",
             operands[0]);
    struct setup *setup = setup_for_run(&flags.setup);
    g_autoptr(GString) exports = g_string_new(NULL);
    /* A flag's variable may be set where these lines are used, and must not win there. */
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        if (!flags.setup.values[i] && i != SETTING_DIR)
            continue;
        const char *value = span_of(settings_get(&setup->settings, (enum setting)i)).start;
        g_autofree char *entry = g_strconcat(setting_definitions[i].variable, "=", value, NULL);
        add_export(exports, flags.format, entry);
        setup->settings.seen[i] = span_hash(span_of(value));
    }
    g_auto(GStrv) variables = setup_variables(setup);
    for (char **entry = variables; *entry; entry++)
        add_export(exports, flags.format, *entry);
    fputs(exports->str, stdout);
    return 0;
}

static const struct command env_command = {
    "env", "print the variables for a shell, a CI job or a Dockerfile", 20, env};
REGISTER(command, env_command);
