#include "suites/lit_config.h"

#include "core/base/text.h"
#include "support/files/whole_file.h"
#include "support/messages.h"

#include <errno.h>
#include <unistd.h>

#define FIRST_LINE "# Added by `pretally lit`; `pretally lit --remove` takes it out.\n"
#define LAST_LINE "# End of pretally's lines.\n"
#define IMPORTS "import os, sys\n"
#define PATH_PATTERN "os\\.fsdecode\\(b\"[^\n]*\"\\)"

enum { FIRST, LAST = 5 }; /* of our lines */

/* C's escapes are Python's too. */
static char *python_path(const char *path)
{
    g_autofree char *escaped = g_strescape(path, NULL);
    return g_strdup_printf("os.fsdecode(b\"%s\")", escaped);
}

static void insert_our_lines(GString *config, size_t place, const char *modules, const char *tool)
{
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

void lit_config_add(const char *path, const char *modules, const char *tool)
{
    size_t place;
    g_autoptr(GString) config = read_without_our_lines(path, &place);
    insert_our_lines(config, place, modules, tool);
    store(config, path);
}

void lit_config_remove(const char *path)
{
    size_t place;
    g_autoptr(GString) config = read_without_our_lines(path, &place);
    keep_needed_imports(config, place, path);
    store(config, path);
}
