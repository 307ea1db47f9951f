#include "suites/silent_runners.h"

#include "core/base/files.h"

#define ONE_BY_ONE(what) "start it once for each " what ", with `pretally run --append --test NAME`"

static const struct silent_runner {
    const char *name;
    const char *exe, *argument; /* patterns; the second may be NULL */
    const char *advice;
} runners[] = {
    {"unittest", "python*", "unittest", "run the same tests with pytest"},
    {"cargo test", "cargo", "test",
     "leave out --split cpu and --simulate, or use `cargo nextest run`; doctests have no names"},
    {"go test", "go", "test", "build them with `go test -c`, and " ONE_BY_ONE("test")},
    {"node --test", "node", "--*test-isolation=none", "give each file a process, as by default"},
    {"Mocha", "mocha", NULL, "set process.env.PRETALLY_TEST in a beforeEach hook"},
    {"Jest", "jest", NULL, ONE_BY_ONE("file")},
    {"Vitest", "vitest", NULL, ONE_BY_ONE("file")},
    {"RSpec", "rspec", NULL, "set ENV['PRETALLY_TEST'] in a before hook"},
    {"Maven", "mvn*", "test", ONE_BY_ONE("class")},
    {"Gradle", "gradle*", "test", "pass --no-daemon, and " ONE_BY_ONE("class")},
    {"dotnet test", "dotnet", "test", ONE_BY_ONE("class")},
    {"lit", "lit", NULL, "use lit 22 or later, or set LIT_USE_INTERNAL_SHELL=0"},
    {"lit", "llvm-lit", NULL, "use lit 22 or later, or set LIT_USE_INTERNAL_SHELL=0"},
};

static bool has_argument(const char *const *arguments, const char *pattern)
{
    for (; arguments && *arguments; arguments++)
        if (g_pattern_match_simple(pattern, *arguments))
            return true;
    return false;
}

static const struct silent_runner *runner_of(const char *exe, const char *const *arguments)
{
    for (size_t i = 0; exe && i < G_N_ELEMENTS(runners); i++)
        if (exe[0] == runners[i].exe[0] && g_pattern_match_simple(runners[i].exe, exe) &&
            (!runners[i].argument || has_argument(arguments, runners[i].argument)))
            return &runners[i];
    return NULL;
}

char *silent_runner_advice(const struct dataset *dataset, const char *const *command)
{
    const struct silent_runner *runner =
        command ? runner_of(path_base_name(command[0]), command) : NULL;
    for (guint i = 0; !runner && i < dataset->programs->len; i++) {
        const struct program *program = dataset->programs->pdata[i];
        runner = runner_of(program->exe, program->arguments);
        for (const struct left_out *each = program->traits->left_out; !runner && each && each->exe;
             each++)
            runner = runner_of(each->exe, each->arguments);
    }
    return runner ? g_strdup_printf("the tests of %s have no names here; for a row for each, %s",
                                    runner->name, runner->advice)
                  : NULL;
}
