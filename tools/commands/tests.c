#include "collect/setup.h"
#include "commands/command.h"
#include "suites/test_listing.h"
#include "support/files/whole_file.h"

#include <inttypes.h>

enum { BUILD, BUILD_CONFIG };

static const struct option_spec tests_options[] = {
    {"build", 0, "BUILD", "the build folder; by default, the one that the records name", BUILD},
    {"build-config", 'C', "NAME", "CTest's configuration, in a BUILD that has several",
     BUILD_CONFIG},
    {0},
};

static const struct usage_spec usage = {
    "pretally tests [OPTION]... [DIR]",
    "Stores the list of tests of CTest or Meson with the records in DIR, so that `--by test` can\n"
    "name them. `pretally run` does this itself: it is for records made with LD_PRELOAD alone.",
    "  LD_PRELOAD=libpretally.so ctest && pretally tests pretally.out\n"
    "  pretally tests --build build pretally.out\n",
    (const struct option_spec *const[]){tests_options, NULL},
    .stops_at_operand = false,
};

static void take_option(const struct option_spec *option, const char *value, void *values)
{
    ((const char **)values)[option->tag] = value;
}

static bool holds(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static size_t list_build(const char *build, const char *config, FILE *output, GError **error)
{
    g_autofree char *folder = g_canonicalize_filename(build, NULL);
    bool is_ctest = holds(folder, "CTestTestfile.cmake");
    if (!is_ctest && !holds(folder, "meson-logs"))
        fail("%s has neither CTestTestfile.cmake nor meson-logs; name the build folder", build);
    const char *const arguments[] = {config && is_ctest ? "-C" : NULL, config, NULL};
    struct runner_call call = {is_ctest ? RUNNER_CTEST : RUNNER_MESON, .arguments = arguments,
                               .cwd = folder};
    return test_listing_write(&call, output, error);
}

/* The same lists go to the same file, and other lists to another. */
static void store(const char *folder, const char *lines)
{
    g_autofree char *path =
        g_strdup_printf("%s/tests.%016" PRIx64 ".jsonl", folder, span_hash(span_of(lines)));
    g_autofree char *stored = NULL;
    if (g_file_get_contents(path, &stored, NULL, NULL) && strcmp(stored, lines) == 0)
        return;
    g_autoptr(GError) error = NULL;
    struct whole_file file;
    if (whole_file_open(&file, path, &error)) {
        fputs(lines, file.stream);
        whole_file_finish(&file, &error);
    }
    fail_on(error);
}

static const char *usual_folder(void)
{
    struct setup *setup = setup_load(&(struct setup_flags){0}, NULL);
    settings_anchor_dir(&setup->settings, setup->environment);
    return settings_get(&setup->settings, SETTING_DIR);
}

static int tests(char **argv)
{
    const char *values[] = {[BUILD] = NULL, [BUILD_CONFIG] = NULL};
    char **operands = options_parse(&usage, argv, take_option, values);
    if (operands[0] && operands[1])
        fail("tests takes one folder of records\nusage: %s", usage.synopsis);
    if (values[BUILD_CONFIG] && !values[BUILD])
        fail("--build-config needs --build");
    const char *const paths[] = {operands[0] ? operands[0] : usual_folder(), NULL};
    if (g_file_test(paths[0], G_FILE_TEST_IS_REGULAR))
        fail("%s is a file; put it into a folder, and name that", paths[0]);
    g_autoptr(GError) error = NULL;
    g_autoptr(Dataset) dataset = dataset_read(paths, NEEDS_ARGUMENTS, 0, &error);
    if (!dataset || !dataset_require_processes(dataset, paths, &error))
        fail_on(error);

    g_autofree char *lines = NULL;
    size_t size;
    FILE *output = open_memstream(&lines, &size);
    size_t count = values[BUILD] ? list_build(values[BUILD], values[BUILD_CONFIG], output, &error)
                                 : test_listing_write_recorded(dataset, false, output, &error);
    fclose(output);
    if (count == 0)
        fail("%s\nname the build folder with --build",
             error ? error->message : "neither ctest nor meson test is in these records");
    if (error)
        notice("%s", error->message);
    store(paths[0], lines);
    notice("stored a list of %zu tests in %s", count, paths[0]);
    return 0;
}

static const struct command tests_command = {
    "tests", "store the test list of CTest or Meson with the records", 45, tests};
REGISTER(command, tests_command);
