#include "collect/setup.h"
#include "commands/command.h"
#include "support/files/whole_file.h"

#include <errno.h>
#include <unistd.h>

#define FIRST_LINE "# Added by `pretally lit`; `pretally lit --remove` takes it out.\n"
#define LAST_LINE "# End of pretally's lines.\n"
#define IMPORTS "import os, sys\n"
#define PATH_PATTERN "os\\.fsdecode\\(b\"[^\n]*\"\\)"

enum { FIRST, LAST = 5 }; /* of our lines */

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

static void insert_our_lines(GString *config, size_t place)
{
    g_autofree char *modules = setup_find_file("share/pretally/lit", "lit");
    g_autofree char *tool = g_file_read_link("/proc/self/exe", NULL);
    if (!modules || !tool)
        fail("cannot find the lit module beside this program, or in ../share/pretally/lit\n"
             "run make, or install pretally again");
    g_autofree char *modules_path = python_path(modules);
    g_autofree char *tool_path = python_path(tool);
    g_autofree char *lines = g_strdup_printf(
        "%s" FIRST_LINE IMPORTS "sys.path.append(%s)\n"
        "import pretally_lit\n"
        "pretally_lit.enable(config, lit_config, %s)\n" LAST_LINE,
        place > 0 && config->str[place - 1] != '\n' ? "\n" : "", modules_path, tool_path);
    g_string_insert(config, (gssize)place, lines);
}

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

/* Which of our lines it is, or -1. An editor may have changed their ends. */
static int our_line_number(struct span line)
{
    static const char *const patterns[] = {
        [FIRST] = "^# Added by `pretally lit`",
        "^import os, sys\\s*$",
        "^sys\\.path\\.append\\(" PATH_PATTERN "\\)\\s*$",
        "^import pretally_lit\\s*$",
        "^pretally_lit\\.enable\\(config, lit_config, " PATH_PATTERN "\\)\\s*$",
        [LAST] = "^# End of pretally's lines\\.\\s*$",
    };
    g_autofree char *text = g_strndup(line.start, line.length);
    for (int number = FIRST; number <= LAST; number++)
        if (matches(patterns[number], text))
            return number;
    return -1;
}

/* The markers alone do not say what is ours: users write between them, and delete them. So a line
 * is ours if it reads as we wrote it, and comes in our order. `place` is set to where they began,
 * or to the end. */
static GString *read_without_our_lines(const char *path, size_t *place)
{
    g_autofree char *content = NULL;
    gsize size = 0;
    g_autoptr(GError) error = NULL;
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        g_file_get_contents(path, &content, &size, &error);
    fail_on(error);
    GString *theirs = g_string_new(NULL);
    *place = SIZE_MAX;
    int latest = LAST;
    for (struct span rest = {content, size}; rest.length > 0;) {
        size_t left = rest.length;
        struct span line = span_take(&rest, '\n');
        int number = our_line_number(line);
        if (number == FIRST || number > latest) {
            latest = number;
            *place = MIN(*place, theirs->len);
        } else {
            g_string_append_len(theirs, line.start, (gssize)(left - rest.length));
        }
    }
    *place = MIN(*place, theirs->len);
    return theirs;
}

/* The user's lines after ours may have come to rely on our imports. */
static void keep_needed_imports(GString *config, size_t place, const char *path)
{
    if (matches("(?m)^[^#\n]*\\bpretally_lit\\.", config->str + place))
        fail("a line of yours in %s uses pretally_lit, and would break; remove it first", path);
    if (matches("(?m)^[^#\n]*\\b(os|sys)\\.", config->str + place) &&
        !matches("\\bimport .*\\b(os|sys)\\b", config->str))
        g_string_insert(config, (gssize)place, IMPORTS);
}

static void store(const GString *config, const char *path)
{
    g_autoptr(GError) error = NULL;
    struct whole_file file;
    if (config->len == 0 && !g_file_test(path, G_FILE_TEST_IS_SYMLINK)) {
        if (output_guard(path, SPARE_ALL_RECORDS, &error) && unlink(path) != 0 && errno != ENOENT)
            fail("cannot remove %s: %s", path, g_strerror(errno));
    } else if (whole_file_open(&file, path, &error)) {
        fwrite(config->str, 1, config->len, file.stream);
        whole_file_finish(&file, &error);
    }
    fail_on(error);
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
    size_t place;
    g_autoptr(GString) config = read_without_our_lines(path, &place);
    if (remove)
        keep_needed_imports(config, place, path);
    else
        insert_our_lines(config, place);
    store(config, path);
    notice(remove ? "the module is no longer in %s" : "added the module to %s", path);
    return 0;
}

static const struct command lit_command = {"lit", "add counters to a build of LLVM's test-suite",
                                           47, lit};
REGISTER(command, lit_command);
