/* After a run that started CTest or Meson, however deep down, their lists join the records. */
#include "collect/run_hook.h"
#include "collect/setup.h"
#include "core/base/files.h"
#include "suites/test_listing.h"
#include "support/messages.h"

/* Before a pattern, this passes over what a shell takes as quoted. */
#define UNQUOTED "(?:\"(?:\\\\.|[^\"\\\\])*+\"|'[^']*+'|\\\\.)(*SKIP)(*FAIL)|"

/* Most runs start neither. Where the files' names tell, none is read to find that out. */
static GStrv paths_to_read(const struct settings *settings)
{
    const char *folder = settings_get(settings, SETTING_DIR);
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    if (!g_str_has_prefix(settings_get(settings, SETTING_FILE), "%e")) {
        g_strv_builder_add(paths, folder);
        return g_strv_builder_end(paths);
    }
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        for (size_t i = RUNNER_NONE + 1; i < RUNNER_COUNT; i++)
            if (g_str_has_prefix(name, listing_runner_names[i]))
                g_strv_builder_add(paths, path);
    }
    return g_strv_builder_end(paths);
}

static size_t list_recorded(const struct setup *setup, FILE *output, GError **error)
{
    g_auto(GStrv) paths = paths_to_read(&setup->settings);
    g_autoptr(Dataset) dataset = paths[0] ? dataset_read((const char *const *)paths,
                                                         NEEDS_ARGUMENTS, setup->handoff.run, NULL)
                                          : NULL;
    return dataset ? test_listing_write_recorded(dataset, true, output, error) : 0;
}

static size_t list_call(const struct setup *setup, char *const *words, const char *cwd,
                        FILE *output, GError **error)
{
    struct program program = {.exe = path_base_name(words[0]),
                              .traits = &(struct traits){0},
                              .arguments = (const char *const *)words};
    struct runner_call call = {listing_runner_of(&program), strchr(words[0], '/') ? words[0] : NULL,
                               program.arguments, cwd, setup->handoff.run};
    return call.runner ? test_listing_write(&call, output, error) : 0;
}

/* The filter may have left the runner itself out. It is still found as the command, or in a plain
 * script for `sh -c`, such as `cd build && ctest`. */
static size_t list_command(const struct setup *setup, char *const *command, FILE *output,
                           GError **error)
{
    g_autofree char *cwd = g_get_current_dir();
    if (!g_str_has_suffix(command[0], "sh") || g_strcmp0(command[1], "-c") != 0 || !command[2])
        return list_call(setup, command, cwd, output, error);
    size_t count = 0;
    g_auto(GStrv) steps =
        g_regex_split_simple(UNQUOTED "(?:&&|[;|\n])", command[2], G_REGEX_RAW | G_REGEX_DOTALL, 0);
    for (char **step = steps; *step && !*error; step++) {
        g_auto(GStrv) all = NULL;
        if (!g_shell_parse_argv(*step, NULL, &all, NULL))
            continue;
        char **words = all;
        while (words[1] && (strchr(words[0], '=') || g_str_equal(words[0], "exec")))
            words++;
        if (g_str_equal(words[0], "cd") && words[1]) {
            g_autofree char *before = cwd;
            cwd = g_canonicalize_filename(words[1], before);
        }
        count += list_call(setup, words, cwd, output, error);
    }
    return count;
}

static void add_lists(const struct setup *setup, char *const *command, FILE *output)
{
    /* A list is of no use without the arguments, and would give them away. */
    if (!settings_on(&setup->settings, SETTING_ARGS))
        return;
    g_autoptr(GError) error = NULL;
    size_t count = list_recorded(setup, output, &error);
    if (count == 0 && !error)
        count = list_command(setup, command, output, &error);
    /* `versus` comes here after each of its looks. */
    static GHashTable *told;
    told = told ? told : g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (count == 0 && error && g_hash_table_add(told, g_strdup(error->message)))
        notice("%s\nif tests ran, they have no names; `pretally tests --build BUILD DIR` adds them",
               error->message);
}

static const struct run_hook test_lists = {.add_lines = add_lists};
REGISTER(run_hook, test_lists);
