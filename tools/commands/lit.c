#include "collect/setup.h"
#include "commands/command.h"
#include "suites/lit_config.h"
#include "support/messages.h"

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

static void add_module(const char *path)
{
    g_autofree char *modules = setup_find_file("share/pretally/lit", "lit");
    g_autofree char *tool = g_file_read_link("/proc/self/exe", NULL);
    if (!modules || !tool)
        fail("cannot find the lit module beside this program, or in ../share/pretally/lit\n"
             "run make, or install pretally again");
    lit_config_add(path, modules, tool);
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
    if (remove)
        lit_config_remove(path);
    else
        add_module(path);
    notice(remove ? "the module is no longer in %s" : "added the module to %s", path);
    return 0;
}

static const struct command lit_command = {"lit", "add counters to a build of LLVM's test-suite",
                                           47, lit};
REGISTER(command, lit_command);
