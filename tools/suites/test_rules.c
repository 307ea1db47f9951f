#include "suites/test_rules.h"

#include "core/base/files.h"
#include "core/record/record_lines.h"
#include "support/messages.h"

#include <string.h>

/* A script comes after its interpreter, and after env or one option. */
enum { LAST_SCRIPT_PLACE = 2 };

static const char *keep(const struct test_clues *clues, char *taken)
{
    g_autofree char *text = taken;
    return text[0] ? pool_intern_string(clues->pool, text) : NULL;
}

static struct test named(const struct test_clues *clues, char *taken)
{
    return (struct test){.name = keep(clues, taken)};
}

/* Under a recursive make, one relative path can mean several files. */
static struct test in_file(const struct test_clues *clues, const char *path)
{
    const char *cwd = clues->program->cwd;
    if (strncmp(path, "./", strlen("./")) == 0)
        path += strlen("./");
    if (path[0] == '/')
        return (struct test){.file = keep(clues, g_strdup(path))};
    if (!path[0] || !cwd || cwd[0] != '/')
        return named(clues, g_strdup(path));
    const char *file = keep(clues, g_canonicalize_filename(path, cwd));
    return (struct test){.file = file, .given = g_str_has_suffix(file, path) ? strlen(path) : 0};
}

static bool runs_script(const char *const *arguments, const char *name)
{
    for (size_t i = 0; i <= LAST_SCRIPT_PLACE && arguments[i]; i++)
        if (strcmp(path_base_name(arguments[i]), name) == 0)
            return true;
    return false;
}

/* Setup, call and teardown are one test. */
static struct test find_pytest(const struct test_clues *clues, const char *const *values)
{
    static const char *const phases[] = RECORD_PYTEST_PHASES;
    size_t length = strlen(values[0]);
    for (size_t i = 0; i < G_N_ELEMENTS(phases); i++)
        if (g_str_has_suffix(values[0], phases[i]))
            length -= strlen(phases[i]);
    return named(clues, g_strndup(values[0], length));
}

/* pytest itself removes the variable only after a teardown. */
bool test_lost_its_variable(const struct variable *before, const struct variable *after)
{
    const char *value = variable_value(before, "PYTEST_CURRENT_TEST");
    return value && !variable_value(after, "PYTEST_CURRENT_TEST") &&
           (g_str_has_suffix(value, " (setup)") || g_str_has_suffix(value, " (call)"));
}

/* bats makes a function's name of the description: "test_", "_" for a space, "-2d" for a dash.
 * An underscore is "-5f", whose own dash may be encoded in turn. */
static char *bats_description(const char *function)
{
    if (!g_str_has_prefix(function, "test_"))
        return g_strdup(function);
    g_autoptr(GString) bytes = g_string_new(NULL);
    for (const char *next = function + strlen("test_"); *next; next++) {
        if (g_str_has_prefix(next, "-2d5f")) {
            g_string_append_c(bytes, '_');
            next += strlen("-2d5f") - 1;
        } else if (next[0] == '-' && g_ascii_isxdigit(next[1]) && g_ascii_isxdigit(next[2])) {
            g_string_append_c(
                bytes, (char)(g_ascii_xdigit_value(next[1]) * 16 + g_ascii_xdigit_value(next[2])));
            next += 2;
        } else {
            g_string_append_c(bytes, *next == '_' ? ' ' : *next);
        }
    }
    g_autofree char *original = original_bytes(bytes->str);
    return record_spelling(original);
}

static struct test find_bats(const struct test_clues *clues, const char *const *values)
{
    return (struct test){keep(clues, bats_description(values[1])), .file = values[0]};
}

/* The shell that runs the test's own lines: bats-exec-test [FLAG]... FILE FUNCTION NUMBER... */
static struct test find_bats_shell(const struct test_clues *clues, const char *const *values)
{
    (void)values;
    const char *const *arguments = clues->arguments;
    if (!runs_script(arguments, "bats-exec-test"))
        return (struct test){0};
    size_t last = g_strv_length((char **)arguments) - 1;
    while (last > 0 && g_ascii_isdigit(arguments[last][0]))
        last--;
    if (last < 2)
        return (struct test){0};
    /* The test's children know it by a variable, which may have been cut. */
    TEXT_ON_STACK(function, RECORD_LONGEST_VARIABLE + 1);
    text_add_abridged(&function, span_of(arguments[last]), RECORD_LONGEST_VARIABLE);
    const char *found[] = {pool_intern_string(clues->pool, arguments[last - 1]), function.data};
    return find_bats(clues, found);
}

/* sh FOLDER/Output/NAME.script, to which LLVM's test-suite adds the step: NAME_run.script. */
static struct test find_lit_script(const struct test_clues *clues, const char *const *values)
{
    (void)values;
    static GRegex *pattern;
    if (!pattern)
        pattern = g_regex_new("^(.*/)Output/([^/]+?)"
                              "(_(prepare|run|verify|profile|profilecollect|metric))?\\.script$",
                              0, 0, NULL);
    const char *const *arguments = clues->arguments;
    g_autoptr(GMatchInfo) match = NULL;
    if (!arguments[0] || !arguments[1] || arguments[2] ||
        !g_str_has_suffix(arguments[1], ".script") ||
        !g_regex_match(pattern, arguments[1], 0, &match))
        return (struct test){0};
    return (struct test){.file =
                             keep(clues, g_match_info_expand_references(match, "\\1\\2", NULL))};
}

static struct test find_listed(const struct test_clues *clues, const char *const *values)
{
    (void)values;
    return (struct test){.name = test_lists_match(clues->lists, clues->program, clues->launcher)};
}

/* Every driver of Automake's takes these two options. */
static struct test find_automake(const struct test_clues *clues, const char *const *values)
{
    (void)values;
    const char *name = argument_after(clues->arguments, "--test-name");
    if (!name || !argument_after(clues->arguments, "--trs-file"))
        return (struct test){0};
    return in_file(clues, name);
}

/* prove runs [INTERPRETER]... TEST, and then the words that follow its own "::". */
static struct test find_prove_child(const struct test_clues *clues)
{
    const char *const *words = clues->launcher ? clues->launcher->arguments : NULL;
    if (!words || !runs_script(words, "prove"))
        return (struct test){0};
    for (bool found = false; *words && !found; words++)
        found = strcmp(*words, "::") == 0;
    guint count = g_strv_length((char **)clues->arguments), passed = g_strv_length((char **)words);
    return count > passed ? in_file(clues, clues->arguments[count - passed - 1]) : (struct test){0};
}

static struct test find_prove(const struct test_clues *clues, const char *const *values)
{
    (void)values;
    if (runs_script(clues->arguments, "prove"))
        return (struct test){0};
    for (const char *const *argument = clues->arguments; *argument; argument++)
        if (g_str_has_suffix(*argument, ".t"))
            return in_file(clues, *argument);
    return find_prove_child(clues);
}

/* A death test starts the program again with a filter, as a part of the test that is running. */
static struct test find_googletest(const struct test_clues *clues, const char *const *values)
{
    (void)values;
    const char *filter = argument_after(clues->arguments, "--gtest_filter");
    if (!filter || g_strv_contains(clues->arguments, "--gtest_list_tests") ||
        argument_after(clues->arguments, "--gtest_internal_run_death_test"))
        return (struct test){0};
    return named(clues, g_strdup(filter));
}

/* node [OPTION]... FILE, which the runner starts with the variable. */
static struct test find_node(const struct test_clues *clues, const char *const *values)
{
    (void)values;
    guint count = g_strv_length((char **)clues->arguments);
    if (count < 2 || !clues->launcher ||
        variable_value(clues->launcher->variables, "NODE_TEST_CONTEXT"))
        return (struct test){0};
    return in_file(clues, clues->arguments[count - 1]);
}

/* "PACKAGE TEST" in a package's own crate, or else "PACKAGE::CRATE TEST", much as nextest has it.
 */
struct test test_of_thread(struct pool *pool, const struct program *program, const char *thread)
{
    const char *hash = thread && program->exe ? strrchr(program->exe, '-') : NULL;
    if (!hash)
        return (struct test){.name = thread};
    const char *package = variable_value(program->variables, "CARGO_PKG_NAME");
    g_autofree char *crate = g_strndup(program->exe, (size_t)(hash - program->exe));
    g_autofree char *own_crate = g_strdelimit(g_strdup(package ? package : crate), "-", '_');
    g_autofree char *name = package && !g_str_equal(crate, own_crate)
                                ? g_strdup_printf("%s::%s %s", package, crate, thread)
                                : g_strdup_printf("%s %s", package ? package : crate, thread);
    return (struct test){.name = pool_intern_string(pool, name)};
}

const struct test_rule test_rules[] = {
    {"CTest, Meson", .find = find_listed, .reads_arguments = true},
    {"pytest", {"PYTEST_CURRENT_TEST"}, .find = find_pytest},
    {"bats", .find = find_bats_shell, .reads_arguments = true},
    {"bats", {"BATS_TEST_FILENAME", "BATS_TEST_NAME"}, .find = find_bats},
    {"cargo-nextest", .variables = {"NEXTEST_BINARY_ID", "NEXTEST_TEST_NAME"}},
    {"node", {"NODE_TEST_CONTEXT"}, find_node, .reads_arguments = true},
    {"lit", .variables = {"LIT_CURRENT_TESTCASE"}},
    {"old lit", .find = find_lit_script, .reads_arguments = true},
    {"Automake", .find = find_automake, .reads_arguments = true},
    {"prove", {"HARNESS_ACTIVE"}, find_prove, .reads_arguments = true},
    {"Bazel", .variables = {"TEST_TARGET"}},
    {"GoogleTest", .find = find_googletest, .reads_arguments = true},
    {0},
};

struct test test_rule_apply(const struct test_rule *rule, const struct test_clues *clues)
{
    const char *values[RULE_MOST_VARIABLES + 1] = {0};
    for (size_t i = 0; i < RULE_MOST_VARIABLES && rule->variables[i]; i++) {
        values[i] = variable_value(clues->variables, rule->variables[i]);
        if (!values[i] || !values[i][0])
            return (struct test){0};
    }
    if (rule->reads_arguments && !clues->arguments)
        return (struct test){0};
    return rule->find ? rule->find(clues, values) : named(clues, g_strjoinv(" ", (char **)values));
}

const char *test_marked(const struct program *program, const struct variable *variables)
{
    const char *value = variable_value(variables, "PRETALLY_TEST");
    for (struct span rest = span_of(program->traits->test_variables);
         rest.length && !(value && value[0]);) {
        struct span name = span_trim(span_take(&rest, ','));
        for (const struct variable *variable = variables; variable && variable->name; variable++)
            if (span_is(name, variable->name))
                value = variable->value;
    }
    return value && value[0] ? value : NULL;
}
