#include "collect/affinity.h"
#include "commands/command.h"
#include "compare/render/compare_output.h"
#include "table/repeats.h"
#include "versus/rounds.h"

#include <sched.h>

enum {
    FOLDER = COMPARE_FIRST_FREE_TAG,
    ROUNDS,
    IN_TURNS,
    CPU,
    TIMEOUT,
    STACKS,
    SIMULATE,
    INCLUDE,
    EXCLUDE
};
enum { LEAST_ROUNDS = 2, LONGEST_TIMEOUT_S = 1000000 };

static const struct option_spec own_options[] = {
    {"dir", 'o', "DIR", "the folder for the records and the logs (pretally.versus)", FOLDER},
    {"repeat", 'r', "N", "run N rounds; by default 8 to 30, until all is decided", ROUNDS},
    {"in-turns", 0, NULL, "run one side after the other, on any CPUs; noisier", IN_TURNS},
    {"cpu", 0, "N", "the CPU that the sides share (the one that we start on)", CPU},
    {"timeout", 0, "SECONDS",
     "stop a run after this long; by default after ten times\n"
     "the longest run so far",
     TIMEOUT},
    {"stacks", 0, NULL, "record call stacks, so that causes name their callers", STACKS},
    {"simulate", 0, NULL, "count instructions exactly, under Valgrind, in one round", SIMULATE},
    {"include", 0, "GLOBS", "count only the programs with these names", INCLUDE},
    {"exclude", 0, "GLOBS", "leave out the programs with these names", EXCLUDE},
    {0},
};

static const struct usage_spec usage = {
    "pretally versus [OPTION]... 'BASE COMMAND' 'NEW COMMAND'",
    "Runs both commands at the same time on one CPU, test beside test, so that both meet the same\n"
    "noise. Then shows which tests take more CPU time in NEW, and which functions took it. Its\n"
    "output and status are those of `pretally compare DIR/base DIR/new`. What the commands print\n"
    "goes to output.log in each of the two. Records hold arguments, which can be secrets.",
    "  pretally versus 'ctest --test-dir base' 'ctest --test-dir new'\n"
    "  pretally versus --threshold 5% 'cd base && pytest' 'cd new && pytest'\n"
    "  pretally versus --in-turns -r 20 './old-server-test' './new-server-test'\n",
    (const struct option_spec *const[]){own_options, compare_options, NULL},
    .stops_at_operand = false,
};

static void take_option(const struct option_spec *option, const char *value, void *context)
{
    struct contest *contest = context;
    switch (option->tag) {
    case FOLDER:
        if (!value[0])
            fail("--%s is empty; give it a value, or leave it out", option->name);
        contest->folder = value;
        break;
    case ROUNDS:
        contest->rounds = (unsigned)option_number(option, value, LEAST_ROUNDS, MOST_REPEATS);
        break;
    case IN_TURNS:
        contest->in_turns = true;
        break;
    case STACKS:
        contest->stacks = true;
        break;
    case CPU:
        contest->cpu = (int)option_number(option, value, 0, TOPOLOGY_MOST_CPUS - 1);
        break;
    case TIMEOUT:
        contest->limit.given_us =
            option_number(option, value, 1, LONGEST_TIMEOUT_S) * G_USEC_PER_SEC;
        break;
    case SIMULATE:
        contest->simulates = true;
        break;
    case INCLUDE:
    case EXCLUDE:
        option_append(option->tag == INCLUDE ? &contest->include : &contest->exclude, value);
        break;
    default:
        compare_take_option(option, value, contest->request);
    }
}

static void take_commands(struct contest *contest, char **commands)
{
    if (g_strv_length(commands) != SIDE_COUNT)
        fail("versus needs two commands, and was given %u words; put each command in quotes\n"
             "usage: %s",
             g_strv_length(commands), usage.synopsis);
    for (enum side_index side = BASE; side < SIDE_COUNT; side++) {
        contest->commands[side] = commands[side];
        if (!g_strstrip(commands[side])[0])
            fail("%s's command is empty\nusage: %s", side_title(side), usage.synopsis);
    }
}

static void choose_cpu(struct contest *contest)
{
    if ((contest->in_turns || contest->simulates) && contest->cpu >= 0)
        fail("%s binds to no CPU; leave out --cpu, or start pretally with taskset",
             contest->in_turns ? "--in-turns" : "--simulate");
    if (contest->cpu < 0)
        contest->cpu = sched_getcpu();
    affinity_require(contest->cpu);
}

static int versus(char **argv)
{
    g_auto(CompareRequest) request = {0};
    struct contest contest = {.folder = "pretally.versus", .cpu = -1, .request = &request};
    take_commands(&contest, options_parse(&usage, argv, take_option, &contest));
    g_autoptr(GError) error = NULL;
    compare_output_check(&request, "-", &error);
    fail_on(error);
    struct setup *setup = setup_load(&(struct setup_flags){.config = request.config}, &error);
    fail_on(error);
    compare_request_check(&request, &setup->settings, &error);
    fail_on(error);
    choose_cpu(&contest);

    struct job jobs[SIDE_COUNT];
    rounds_run(&contest, jobs);
    g_autoptr(Comparison) comparison = contest_compare(&contest, jobs, true, &error);
    fail_on(error);
    compare_output_write(&request, "-", comparison, &error);
    fail_on(error);
    return comparison_exit_status(comparison);
}

static const struct command versus_command = {
    "versus", "run two versions side by side, and find what takes more CPU", 33, versus};
REGISTER(command, versus_command);
