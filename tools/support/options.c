#include "support/options.h"

#include "support/messages.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { FIRST_LONG_CODE = 256 };

static const struct option_spec help_option = {"help", 'h', NULL, "show this help", 0};
static const struct option_spec version_option = {.name = "version"};

void print_version(void)
{
    puts("pretally " PRETALLY_VERSION);
}

static bool is_optional(const struct option_spec *option)
{
    return option->argument && option->argument[0] == '[';
}

static void print_option(const struct option_spec *option)
{
    g_autoptr(GString) left = g_string_new("    ");
    if (option->letter)
        g_string_printf(left, "-%c, ", option->letter);
    g_string_append_printf(left, "--%s", option->name);
    if (is_optional(option))
        g_string_append_printf(left, "[=%s", option->argument + 1);
    else if (option->argument)
        g_string_append_printf(left, " %s", option->argument);
    g_auto(GStrv) lines = g_strsplit(option->help, "\n", -1);
    for (size_t i = 0; lines[i]; i++)
        printf("  %-26s %s\n", i == 0 ? left->str : "", lines[i]);
}

static void print_help(const struct usage_spec *usage, const GPtrArray *options)
{
    printf("Usage: %s\n\n%s\n\nOptions:\n", usage->synopsis, usage->description);
    for (guint i = 0; i < options->len; i++)
        if (((const struct option_spec *)options->pdata[i])->help)
            print_option(options->pdata[i]);
    printf("\nExamples:\n%s", usage->examples);
}

static int code_of(const GPtrArray *options, guint index)
{
    const struct option_spec *option = options->pdata[index];
    return option->letter ? option->letter : FIRST_LONG_CODE + (int)index;
}

static const struct option_spec *find_code(const GPtrArray *options, int code)
{
    for (guint i = 0; i < options->len; i++)
        if (code_of(options, i) == code)
            return options->pdata[i];
    return NULL;
}

/* Both begin with "--". */
static bool are_opposites(const char *left, const char *right)
{
    return g_str_has_prefix(left, "--no-") != g_str_has_prefix(right, "--no-") &&
           (g_str_has_suffix(left, right + 1) || g_str_has_suffix(right, left + 1));
}

G_NORETURN static void fail_unknown(const struct usage_spec *usage, const GPtrArray *options,
                                    const char *word)
{
    const struct option_spec *known = find_code(options, optopt);
    if (known)
        fail("--%s takes no value", known->name);
    if (optopt)
        fail("unknown option -%c; see --help\nusage: %s", optopt, usage->synopsis);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *typed = g_strndup(word, strcspn(word, "="));
    for (guint i = 0; i < options->len; i++) {
        char *name = g_strconcat("--", ((struct option_spec *)options->pdata[i])->name, NULL);
        g_ptr_array_add(names, name);
        if (are_opposites(typed, name))
            fail("unknown option %s; to get that, leave out %s", typed, name);
    }
    g_ptr_array_add(names, NULL);
    g_autofree char *nearest = suggestion(typed, (const char *const *)names->pdata);
    fail("unknown option %s%s\nusage: %s", typed, nearest, usage->synopsis);
}

char **options_parse(const struct usage_spec *usage, char **argv,
                     void (*take)(const struct option_spec *option, const char *value,
                                  void *context),
                     void *context)
{
    g_autoptr(GPtrArray) options = g_ptr_array_new();
    for (const struct option_spec *const *list = usage->options; *list; list++)
        for (const struct option_spec *option = *list; option->name; option++)
            g_ptr_array_add(options, (void *)option);
    g_ptr_array_add(options, (void *)&help_option);
    g_ptr_array_add(options, (void *)&version_option);

    g_autoptr(GString) letters = g_string_new(usage->stops_at_operand ? "+:" : ":");
    g_autofree struct option *longs = g_new0(struct option, options->len + 1);
    for (guint i = 0; i < options->len; i++) {
        const struct option_spec *option = options->pdata[i];
        int colons = (option->argument != NULL) + is_optional(option);
        longs[i] = (struct option){option->name, colons, NULL, code_of(options, i)};
        if (option->letter)
            g_string_append_printf(letters, "%c%.*s", option->letter, colons, "::");
    }

    optind = 0;
    int argc = (int)g_strv_length(argv);
    for (int code; (code = getopt_long(argc, argv, letters->str, longs, NULL)) != -1;) {
        if (code == '?')
            fail_unknown(usage, options, argv[optind - 1]);
        const struct option_spec *option = find_code(options, code == ':' ? optopt : code);
        if (code == ':')
            fail("%s needs a value: --%s %s", argv[optind - 1], option->name, option->argument);
        if (option == &help_option) {
            print_help(usage, options);
            exit(EXIT_SUCCESS);
        }
        if (option == &version_option) {
            print_version();
            exit(EXIT_SUCCESS);
        }
        take(option, optarg, context);
    }
    return argv + optind;
}

uint64_t option_number(const struct option_spec *option, const char *value, uint64_t least,
                       uint64_t most)
{
    guint64 number;
    if (!g_ascii_string_to_unsigned(value, 10, least, most, &number, NULL))
        fail("--%s: '%s' is not a whole number from %" PRIu64 " to %" PRIu64, option->name, value,
             least, most);
    return number;
}

void option_append(char **list, const char *value)
{
    g_autofree char *old = *list;
    *list = old ? g_strconcat(old, ",", value, NULL) : g_strdup(value);
}
