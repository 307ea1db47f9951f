#include "suites/test_lists.h"

#include "core/base/text.h"

#include <inttypes.h>
#include <string.h>

/* Records keep 4 KiB of arguments, of which an interpreter or a wrapper may take some. */
enum { COMPARED_BYTES = 3072, MOST_SHARED_NAMES = 4 };

const char *const listing_runner_names[RUNNER_COUNT] = {NULL, "ctest", "meson"};

struct test_lists {
    struct pool *pool;
    GHashTable *names;       /* for each command's key, a tree of them, with their whole commands */
    GHashTable *runner_runs; /* whose records show the runner itself */
};

const char *argument_after(const char *const *arguments, const char *option)
{
    const char *value = NULL;
    size_t length = strlen(option);
    for (; arguments && *arguments; arguments++) {
        if (strncmp(*arguments, option, length) != 0)
            continue;
        const char *rest = *arguments + length;
        if (!rest[0])
            value = arguments[1];
        else if (rest[0] == '=' || length == strlen("-C"))
            value = rest + (rest[0] == '=');
    }
    return value;
}

enum listing_runner listing_runner_named(const char *exe)
{
    if (g_strcmp0(exe, "ctest") == 0)
        return RUNNER_CTEST;
    return g_strcmp0(exe, "meson") == 0 || g_strcmp0(exe, "meson.py") == 0 ? RUNNER_MESON
                                                                           : RUNNER_NONE;
}

static bool runs_tests(enum listing_runner runner, const char *const *arguments)
{
    if (runner == RUNNER_MESON)
        return g_strv_contains(arguments, "test");
    return !g_strv_contains(arguments, "--version") && !g_strv_contains(arguments, "--help");
}

enum listing_runner listing_runner_of(const struct program *program)
{
    enum listing_runner runner = listing_runner_named(program->exe);
    if (program_is_fork(program) ||
        (runner && program->arguments && !runs_tests(runner, program->arguments)))
        return RUNNER_NONE;
    return runner;
}

static char *joined(const char *const *words, size_t count)
{
    GString *command = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        g_string_append(g_string_append(command, ARGUMENT_SEPARATOR), words[i]);
    return g_string_free(command, FALSE);
}

/* Both are joined. The recorded one may end with the mark of a cut. */
static bool is_same_command(const char *recorded, const char *listed)
{
    size_t length = strlen(recorded);
    if (strcmp(recorded, listed) == 0)
        return true;
    if (length < CUT_MARK_LENGTH || strncmp(recorded, listed, length - CUT_MARK_LENGTH) != 0)
        return false;
    TEXT_ON_STACK(mark, CUT_MARK_LENGTH + 1);
    text_add_cut_mark(&mark, span_hash(span_of(listed + length - CUT_MARK_LENGTH)));
    return g_str_has_suffix(recorded, mark.data);
}

/* `directory` may be NULL. */
static char *command_key(uint64_t run, const char *directory, const char *const *words,
                         size_t count)
{
    GString *key = g_string_new(NULL);
    for (size_t i = 0; i < count && key->len < COMPARED_BYTES; i++)
        g_string_append(g_string_append(key, ARGUMENT_SEPARATOR), words[i]);
    g_string_truncate(key, COMPARED_BYTES);
    g_string_append_printf(key, "\x1e%016" PRIx64 "%s", run, directory ? directory : "");
    return g_string_free(key, FALSE);
}

static void add_name(struct test_lists *lists, char *taken_key, const char *name,
                     const char *command)
{
    g_autofree char *key = taken_key;
    GTree *names = g_hash_table_lookup(lists->names, key);
    if (!names)
        g_hash_table_insert(lists->names, g_steal_pointer(&key),
                            names = g_tree_new((GCompareFunc)strcmp));
    g_tree_insert(names, (gpointer)pool_intern_string(lists->pool, name),
                  (gpointer)pool_intern_string(lists->pool, command));
}

static void add_test(struct test_lists *lists, uint64_t run, const json_t *test)
{
    const char *name = json_string_value(json_object_get(test, "name"));
    const char *directory = json_string_value(json_object_get(test, "directory"));
    const json_t *command = json_object_get(test, "command");
    g_autofree const char **words = g_new0(const char *, json_array_size(command) + 1);
    for (size_t i = 0; i < json_array_size(command); i++)
        words[i] = json_string_value(json_array_get(command, i));
    if (!name || !words[0])
        return;
    size_t count = g_strv_length((char **)words);
    g_autofree char *whole = joined(words, count);
    add_name(lists, command_key(run, NULL, words, count), name, whole);
    if (directory)
        add_name(lists, command_key(run, directory, words, count), name, whole);
}

static bool follows_left_out_runner(const struct program *program)
{
    for (const struct left_out *each = program->traits->left_out; each && each->exe; each++)
        if (listing_runner_named(each->exe))
            return true;
    return false;
}

struct test_lists *test_lists_new(const struct dataset *dataset)
{
    struct test_lists *lists = g_new(struct test_lists, 1);
    *lists = (struct test_lists){
        dataset->pool,
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_tree_unref),
        g_hash_table_new(NULL, NULL)};
    g_autoptr(json_t) lines = dataset_lines(dataset, LINE_TESTS, 0);
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const json_t *line = json_array_get(lines, i), *tests = json_object_get(line, "tests");
        for (size_t j = 0; j < json_array_size(tests); j++)
            add_test(lists, hex_in(json_object_get(line, "run")), json_array_get(tests, j));
    }
    for (guint i = 0; json_array_size(lines) > 0 && i < dataset->programs->len; i++) {
        const struct program *program = dataset->programs->pdata[i];
        if (listing_runner_of(program) || follows_left_out_runner(program))
            g_hash_table_add(lists->runner_runs, GSIZE_TO_POINTER(program->run));
    }
    return lists;
}

void test_lists_free(struct test_lists *lists)
{
    g_hash_table_unref(lists->names);
    g_hash_table_unref(lists->runner_runs);
    g_free(lists);
}

/* The commands of `names` start alike. Where the record cannot tell them apart, all count. */
static const char *shared_name(struct pool *pool, GTree *names, const char *const *words,
                               size_t count)
{
    g_autofree char *command = joined(words, count);
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_autoptr(GPtrArray) same = g_ptr_array_new();
    for (GTreeNode *node = g_tree_node_first(names); node && same->len <= MOST_SHARED_NAMES;
         node = g_tree_node_next(node)) {
        g_ptr_array_add(all, g_tree_node_key(node));
        if (is_same_command(command, g_tree_node_value(node)))
            g_ptr_array_add(same, g_tree_node_key(node));
    }
    const GPtrArray *chosen = same->len > 0 ? same : all;
    g_autoptr(GString) name = g_string_new(NULL);
    for (guint i = 0; i < MIN(chosen->len, MOST_SHARED_NAMES); i++)
        g_string_append_printf(name, "%s%s", i ? " | " : "", (char *)chosen->pdata[i]);
    g_string_append(name, chosen->len > MOST_SHARED_NAMES ? " | ..." : "");
    return pool_intern_string(pool, name->str);
}

/* The closest first: this run's list before one for every run, and the folder before any. */
static GTree *names_for(const struct test_lists *lists, const struct program *program,
                        const char *const *words, size_t count)
{
    g_autofree char *cwd = program->cwd ? g_canonicalize_filename(program->cwd, "/") : NULL;
    const uint64_t runs[] = {program->run, 0};
    const char *const directories[] = {cwd, NULL};
    GTree *names = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++)
        for (size_t j = 0; !names && j < G_N_ELEMENTS(directories); j++) {
            g_autofree char *key = command_key(runs[i], directories[j], words, count);
            names = g_hash_table_lookup(lists->names, key);
        }
    return names;
}

const char *test_lists_match(const struct test_lists *lists, const struct program *program,
                             const struct program *launcher)
{
    /* A build step or a test's own child may have a test's command, and be no test. */
    if (g_hash_table_size(lists->names) == 0 ||
        (g_hash_table_contains(lists->runner_runs, GSIZE_TO_POINTER(program->run)) &&
         !(launcher && listing_runner_named(launcher->exe))))
        return NULL;
    /* The kernel puts a script's interpreter in front of the command. */
    const char *const *words = program->arguments;
    for (size_t count = g_strv_length((char **)words); count > 0; words++, count--) {
        size_t listed = count;
        GTree *names = names_for(lists, program, words, listed);
        /* Meson's gtest protocol adds this, and leaves it out of the log. */
        if (!names && g_str_has_prefix(words[count - 1], "--gtest_output="))
            names = names_for(lists, program, words, --listed);
        if (names)
            return shared_name(lists->pool, names, words, listed);
    }
    return NULL;
}

enum listing_runner test_lists_lacking(const struct dataset *dataset)
{
    g_autoptr(json_t) lines = dataset_lines(dataset, LINE_TESTS, 0);
    for (guint i = 0; i < dataset->programs->len; i++) {
        const struct program *program = dataset->programs->pdata[i];
        enum listing_runner runner = listing_runner_of(program);
        for (size_t j = 0; runner && j < json_array_size(lines); j++) {
            uint64_t run = hex_in(json_object_get(json_array_get(lines, j), "run"));
            if (run == 0 || run == program->run)
                runner = RUNNER_NONE;
        }
        if (runner)
            return runner;
    }
    return RUNNER_NONE;
}
