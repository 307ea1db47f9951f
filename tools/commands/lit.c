#include "commands/command.h"
#include "launch/setup.h"
#include "support/whole_file.h"

#include <errno.h>
#include <unistd.h>

#define FIRST_LINE "# Added by `pretally lit`; `pretally lit --remove` takes it out.\n"
#define LAST_LINE "# End of pretally's lines.\n"

static const struct option_spec lit_options[] = {
    {"remove", 0, NULL, "take the module out again", 0},
    {0},
};

static const struct usage_spec usage = {
    "pretally lit [--remove] BUILD",
    "Adds a module to a build folder of LLVM's test-suite, through BUILD/lit.local.cfg. From then\n"
    "on, the results of `lit -o` hold each benchmark's counters. lit takes these:\n"
    "  --param pretally_events=EVENTS   what to count\n"
    "  --param pretally=off             count nothing\n"
    "  --param pretally=inside          start pretally under run_under, for static benchmarks",
    "  pretally lit build\n"
    "  lit -j1 --param pretally_events=instructions,cycles -o results.json build\n",
    (const struct option_spec *const[]){lit_options, NULL},
    .stops_at_operand = false,
};

static void take_option(const struct option_spec *option, const char *value, void *remove)
{
    (void)option, (void)value;
    *(bool *)remove = true;
}

/* C's escapes are Python's too. */
static char *python_path(const char *path)
{
    g_autofree char *escaped = g_strescape(path, NULL);
    return g_strdup_printf("os.fsdecode(b\"%s\")", escaped);
}

static void add_our_lines(GString *config)
{
    g_autofree char *modules = setup_find_file("share/pretally/lit", "lit");
    g_autofree char *tool = g_file_read_link("/proc/self/exe", NULL);
    if (!modules || !tool)
        fail("cannot find the lit module beside this program, or in ../share/pretally/lit\n"
             "run make, or install pretally again");
    g_autofree char *modules_path = python_path(modules);
    g_autofree char *tool_path = python_path(tool);
    if (config->len > 0 && config->str[config->len - 1] != '\n')
        g_string_append_c(config, '\n');
    g_string_append_printf(config,
                           FIRST_LINE "import os, sys\n"
                                      "sys.path.append(%s)\n"
                                      "import pretally_lit\n"
                                      "pretally_lit.enable(config, lit_config, %s)\n" LAST_LINE,
                           modules_path, tool_path);
}

/* An editor may have changed the ends of our lines. */
static GString *read_without_our_lines(const char *path)
{
    g_autofree char *content = NULL;
    g_autoptr(GError) error = NULL;
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return g_string_new(NULL);
    g_file_get_contents(path, &content, NULL, &error);
    fail_on(error);
    g_autoptr(GRegex) ours =
        g_regex_new("^# Added by `pretally lit`.*?^# End of pretally's lines\\.[^\n]*\n?",
                    G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_DOTALL, 0, NULL);
    g_autofree char *rest = g_regex_replace_literal(ours, content, -1, 0, "", 0, NULL);
    return g_string_new(rest);
}

static int lit(char **argv)
{
    bool remove = false;
    char **operands = options_parse(&usage, argv, take_option, &remove);
    if (!operands[0] || operands[1])
        fail("lit needs one build folder\nusage: %s", usage.synopsis);
    g_autofree char *site = g_build_filename(operands[0], "lit.site.cfg", NULL);
    g_autofree char *settings = NULL;
    if (!g_file_get_contents(site, &settings, NULL, NULL) || !strstr(settings, "test_modules"))
        fail("%s is not a build folder of LLVM's test-suite: no lit.site.cfg sets test_modules\n"
             "name the top of the build; for other suites, use `pretally run -- lit ...`",
             operands[0]);

    g_autofree char *path = g_build_filename(operands[0], "lit.local.cfg", NULL);
    g_autoptr(GString) config = read_without_our_lines(path);
    if (!remove)
        add_our_lines(config);
    g_autoptr(GError) error = NULL;
    struct whole_file file;
    if (config->len == 0 && unlink(path) != 0 && errno != ENOENT)
        fail("cannot remove %s: %s", path, g_strerror(errno));
    if (config->len > 0 && whole_file_open(&file, path, &error)) {
        fputs(config->str, file.stream);
        whole_file_finish(&file, &error);
    }
    fail_on(error);
    notice(remove ? "the module is no longer in %s" : "added the module to %s", path);
    return 0;
}

static const struct command lit_command = {"lit", "add counters to a build of LLVM's test-suite",
                                           47, lit};
REGISTER(command, lit_command);
