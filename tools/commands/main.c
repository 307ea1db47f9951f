#include "commands/command.h"
#include "simulate/launcher.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static int compare_places(gconstpointer left, gconstpointer right)
{
    return (*(struct command *const *)left)->place - (*(struct command *const *)right)->place;
}

static void print_help(FILE *output)
{
    g_autoptr(GPtrArray) commands = g_ptr_array_new();
    for (size_t i = 0; i < REGISTRY_SIZE(command); i++)
        g_ptr_array_add(commands, (gpointer)REGISTRY_AT(command, i));
    g_ptr_array_sort(commands, compare_places);
    fputs("Usage: pretally COMMAND [OPTION]...\n\n"
          "Performance counters for every process of a build or a test suite.\n\nCommands:\n",
          output);
    for (guint i = 0; i < commands->len; i++) {
        const struct command *command = commands->pdata[i];
        fprintf(output, "  %-9s %s\n", command->name, command->summary);
    }
    fputs("\nExamples:\n"
          "  pretally run -- make -j8\n"
          "  pretally report --by process --top 20 pretally.out\n\n"
          "`pretally COMMAND --help` shows a command's options, and --version the version.\n",
          output);
}

static const struct command *find_command(const char *name)
{
    g_autofree const char **names = g_new0(const char *, REGISTRY_SIZE(command) + 1);
    for (size_t i = 0; i < REGISTRY_SIZE(command); i++) {
        names[i] = REGISTRY_AT(command, i)->name;
        if (strcmp(names[i], name) == 0)
            return REGISTRY_AT(command, i);
    }
    fail("unknown command '%s'%s\n`pretally --help` lists them", name, suggestion(name, names));
}

static int dispatch(char **argv)
{
    bool wants_help =
        argv[0] && g_strv_contains((const char *[]){"help", "--help", "-h", NULL}, argv[0]);
    if (wants_help && argv[1])
        return find_command(argv[1])->run((char *[]){argv[1], "--help", NULL});
    if (wants_help || !argv[0]) {
        print_help(wants_help ? stdout : stderr);
        return wants_help ? EXIT_SUCCESS : EXIT_BAD_INPUT;
    }
    if (strcmp(argv[0], "--version") == 0 || strcmp(argv[0], "-V") == 0) {
        print_version();
        return EXIT_SUCCESS;
    }
    return find_command(argv[0])->run(argv);
}

int main(int argc, char **argv)
{
    if (launcher_is_called(argv))
        launcher_run(argv);
    int status = dispatch(argv + (argc > 0));
    if (fflush(stdout) != 0 || ferror(stdout))
        fail("cannot write the output: %s", g_strerror(errno));
    return status;
}
