#include "suites/idle_runners.h"

#include "suites/test_lists.h"

static const struct idle_runner idle_ctest = {
    "ctest ran no test", "check its folder and its filters; --by total compares ctest itself",
    true};
static const struct idle_runner idle_go = {
    "go test ran no test", "add -count=1, since it otherwise prints the results in its cache",
    true};
static const struct idle_runner nameless = {
    "the runner's tests were not seen",
    "check its filters; if tests ran, `pretally report --by test` says why they have no names",
    false};

static bool is_test_command(const struct program *program, const char *exe)
{
    const char *const *words = program->arguments;
    return g_strcmp0(program->exe, exe) == 0 && words && words[0] &&
           g_strcmp0(words[1], "test") == 0 && !g_strv_contains(words, "-c");
}

/* Go starts its children past libc, so only samples show them. Each is named PACKAGE.test. */
static bool go_is_idle(const struct dataset *dataset)
{
    bool has_go_test = false, sees_children = false;
    for (guint i = 0; i < dataset->programs->len; i++) {
        const struct program *program = dataset->programs->pdata[i];
        if (program->exe && g_str_has_suffix(program->exe, ".test"))
            return false;
        has_go_test |= is_test_command(program, "go");
        sees_children |= program_is_only_sampled(program);
    }
    return has_go_test && sees_children;
}

static bool ctest_is_idle(const struct dataset *dataset)
{
    bool has_ctest = false;
    for (guint i = 0; i < dataset->programs->len; i++) {
        const struct program *program = dataset->programs->pdata[i];
        const struct process *parent = program->process->parent;
        if (parent &&
            listing_runner_of(parent->programs[parent->program_count - 1]) == RUNNER_CTEST)
            return false;
        has_ctest |= listing_runner_of(program) == RUNNER_CTEST;
    }
    return has_ctest;
}

/* One whose tests usually have names. */
static bool has_known_runner(const struct dataset *dataset)
{
    for (guint i = 0; i < dataset->programs->len; i++) {
        const struct program *program = dataset->programs->pdata[i];
        if (listing_runner_of(program) || g_strcmp0(program->exe, "bats") == 0 ||
            is_test_command(program, "cargo"))
            return true;
    }
    g_autoptr(json_t) lists = dataset_lines(dataset, LINE_TESTS, 0);
    return json_array_size(lists) > 0;
}

const struct idle_runner *idle_runner_in(const struct dataset *dataset)
{
    return ctest_is_idle(dataset)      ? &idle_ctest
           : go_is_idle(dataset)       ? &idle_go
           : has_known_runner(dataset) ? &nameless
                                       : NULL;
}
