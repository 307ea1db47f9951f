#include "suites/test_listing.h"

#include "core/base/text.h"
#include "support/messages.h"

#include <glob.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#define CTEST_LOG "/Testing/Temporary/LastTest.log"

/* A pattern is below `folder`, which may itself hold any character. NULL if nothing matches. */
static char *newest_file(const char *folder, const char *pattern)
{
    g_autoptr(GString) whole = g_string_new(NULL);
    for (; *folder; folder++)
        g_string_append_printf(whole, "%s%c", strchr("*?[]{},\\", *folder) ? "\\" : "", *folder);
    glob_t found = {0};
    glob(g_string_append(whole, pattern)->str, GLOB_BRACE, NULL, &found);
    const char *newest = NULL;
    int64_t latest = INT64_MIN;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct stat status;
        if (stat(found.gl_pathv[i], &status) != 0)
            continue;
        int64_t changed = status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000;
        newest = changed > latest ? found.gl_pathv[i] : newest;
        latest = MAX(latest, changed);
    }
    char *path = g_strdup(newest);
    globfree(&found);
    return path;
}

/* `name` may be NULL. The result is absolute. */
static char *path_from(const char *cwd, const char *name)
{
    g_autofree char *folder = original_bytes(cwd);
    g_autofree char *bytes = original_bytes(name ? name : ".");
    return g_canonicalize_filename(bytes, folder);
}

static char *ctest_folder(const struct runner_call *call)
{
    g_autofree char *folder = path_from(call->cwd, argument_after(call->arguments, "--test-dir"));
    if (!argument_after(call->arguments, "--preset"))
        return g_steal_pointer(&folder);
    /* A preset may put it anywhere. It is where CTest has just written its log. */
    char *log = newest_file(folder, "{,/*,/*/*,/*/*/*,/../*,/../*/*}" CTEST_LOG);
    if (!log)
        return g_steal_pointer(&folder);
    log[strlen(log) - strlen(CTEST_LOG)] = '\0';
    return log;
}

/* Even to list tests, CTest empties the log of the last run. So it is started in a folder of ours,
 * which has the build as its one subfolder. */
static gboolean ask_ctest(const struct runner_call *call, const char *build, const char *config,
                          char **answer, GError **error)
{
    g_autofree char *scratch = g_dir_make_tmp("pretally-XXXXXX", error);
    if (!scratch)
        return FALSE;
    g_autofree char *file = g_build_filename(scratch, "CTestTestfile.cmake", NULL);
    g_autofree char *content = g_strdup_printf("subdirs([====[%s]====])\n", build);
    g_autofree char *program = call->program ? path_from(call->cwd, call->program) : NULL;
    const char *words[] = {program ? program : "ctest", "--show-only=json-v1",
                           config[0] ? "-C" : NULL, config, NULL};
    g_auto(GStrv) environment = g_environ_unsetenv(g_get_environ(), "LD_PRELOAD");
    int status = 0;
    gboolean answered =
        g_file_set_contents_full(file, content, -1, G_FILE_SET_CONTENTS_NONE, 0600, error) &&
        g_spawn_sync(scratch, (char **)words, environment,
                     G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, answer, NULL,
                     &status, error) &&
        g_spawn_check_exit_status(status, error);
    static const char *const leftovers[] = {CTEST_LOG, "/Testing/Temporary", "/Testing",
                                            "/CTestTestfile.cmake", ""};
    for (size_t i = 0; i < G_N_ELEMENTS(leftovers); i++) {
        g_autofree char *path = g_strconcat(scratch, leftovers[i], NULL);
        remove(path);
    }
    return answered;
}

/* Without links, as a process sees it. NULL if the entry has none. */
static char *working_directory(const json_t *entry)
{
    const json_t *properties = json_object_get(entry, "properties");
    for (size_t i = 0; i < json_array_size(properties); i++) {
        const char *name, *value;
        if (json_unpack(json_array_get(properties, i), "{s:s, s:s}", "name", &name, "value",
                        &value) != 0 ||
            strcmp(name, "WORKING_DIRECTORY") != 0)
            continue;
        g_autofree char *bytes = original_bytes(value);
        g_autofree char *real = realpath(bytes, NULL);
        return real ? record_spelling(real) : g_strdup(value);
    }
    return NULL;
}

/* The rest of an entry is left out: Meson's holds the whole environment. */
static void add_test(json_t *tests, const json_t *entry)
{
    json_t *name = json_object_get(entry, "name"), *command = json_object_get(entry, "command");
    g_autofree char *directory = working_directory(entry);
    if (json_is_string(name) && json_array_size(command) > 0)
        json_array_append_new(tests, json_pack("{s:O, s:O, s:s*}", "name", name, "command", command,
                                               "directory", directory));
}

/* Those to list, where "" stands for none. A preset may have chosen any that the build has. */
static GStrv ctest_configs(const struct runner_call *call, const char *build)
{
    const char *config = argument_after(call->arguments, "-C");
    config = config ? config : argument_after(call->arguments, "--build-config");
    g_autofree char *path = g_build_filename(build, "CMakeCache.txt", NULL);
    g_autofree char *cache = NULL;
    if (!config && argument_after(call->arguments, "--preset") &&
        g_file_get_contents(path, &cache, NULL, NULL)) {
        const char *const patterns[] = {"^CMAKE_CONFIGURATION_TYPES:\\w+=(.+)$",
                                        "^CMAKE_BUILD_TYPE:\\w+=(.+)$"};
        for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
            g_auto(GStrv) parts =
                g_regex_split_simple(patterns[i], cache, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
            if (parts[0] && parts[1])
                return g_strsplit(parts[1], ";", -1);
        }
    }
    return g_strdupv((char *[]){(char *)(config ? config : ""), NULL});
}

static gboolean list_ctest(const struct runner_call *call, json_t *tests, GError **error)
{
    g_autofree char *build = ctest_folder(call);
    g_auto(GStrv) configs = ctest_configs(call, build);
    for (char **config = configs; *config; config++) {
        g_autofree char *answer = NULL;
        if (!ask_ctest(call, build, *config, &answer, error)) {
            g_prefix_error(error, "ctest cannot list the tests of %s: ", build);
            return FALSE;
        }
        g_autofree char *text = record_spelling(answer);
        g_autoptr(json_t) whole = json_loads(text, 0, NULL);
        const json_t *entries = json_object_get(whole, "tests");
        for (size_t i = 0; i < json_array_size(entries); i++)
            add_test(tests, json_array_get(entries, i));
    }
    return json_array_size(tests) > 0 || refuse(error, "ctest lists no tests in %s", build);
}

/* The log has the commands as they ran, with --test-args and any wrapper. */
static gboolean list_meson(const struct runner_call *call, json_t *tests, GError **error)
{
    g_autofree char *build = path_from(call->cwd, argument_after(call->arguments, "-C"));
    g_autofree char *path = newest_file(build, "/meson-logs/*.json");
    FILE *log = path ? fopen(path, "re") : NULL;
    if (!log)
        return refuse(error, "there is no log of `meson test` in %s/meson-logs", build);
    for (json_t *entry; (entry = json_loadf(log, JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, NULL));
         json_decref(entry))
        add_test(tests, entry);
    fclose(log);
    return json_array_size(tests) > 0 || refuse(error, "%s lists no tests", path);
}

size_t test_listing_write(const struct runner_call *call, FILE *output, GError **error)
{
    g_autoptr(json_t) tests = json_array();
    if (!(call->runner == RUNNER_CTEST ? list_ctest : list_meson)(call, tests, error))
        return 0;
    g_autofree char *run = call->run ? g_strdup_printf("%016" PRIx64, call->run) : NULL;
    g_autoptr(json_t) line =
        json_pack("{s:s, s:s, s:s*, s:O}", "type", LINE_TESTS, "runner",
                  listing_runner_names[call->runner], "run", run, "tests", tests);
    json_dumpf(line, output, JSON_COMPACT);
    fputc('\n', output);
    return json_array_size(tests);
}

/* What decides a call's list. A suite may start CTest once for each test, with -R. */
static char *describe_call(const struct runner_call *call)
{
    static const char *const options[] = {"--test-dir", "--preset", "-C", "--build-config"};
    GString *description = g_string_new(NULL);
    g_string_printf(description, "%" PRIx64 " %d %s", call->run, call->runner, call->cwd);
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        g_string_append_printf(description, "\n%s",
                               span_of(argument_after(call->arguments, options[i])).start);
    return g_string_free(description, FALSE);
}

size_t test_listing_write_recorded(const struct dataset *dataset, bool trusted, FILE *output,
                                   GError **error)
{
    g_autoptr(GHashTable) done = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    size_t count = 0;
    for (guint i = 0; i < dataset->programs->len; i++) {
        const struct program *program = dataset->programs->pdata[i];
        struct runner_call call = {listing_runner_of(program),
                                   trusted ? program->traits->path : NULL, program->arguments,
                                   program->cwd, program->run};
        if (call.runner && call.cwd && call.cwd[0] == '/' &&
            g_hash_table_add(done, describe_call(&call)))
            count += test_listing_write(&call, output, *error ? NULL : error);
    }
    return count;
}
