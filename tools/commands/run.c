#include "collect/collector.h"
#include "commands/command.h"
#include "core/base/files.h"
#include "core/events/sample_event.h"
#include "machine/pmus.h"
#include "render/format.h"
#include "suites/silent_runners.h"
#include "suites/test_names.h"
#include "table/balance.h"
#include "table/repeats.h"

#include <signal.h>

enum { SUMMARY_ROWS = 12 };
enum { SIMULATE = SETUP_FIRST_FREE_TAG, REPEAT, WARMUP, APPEND, SUMMARY_KEYS, QUIET };

static const struct option_spec run_options[] = {
    {"simulate", 0, NULL, "count instructions exactly, without a PMU, under Valgrind; slow",
     SIMULATE},
    {"repeat", 'r', "N", "run it N times; reports give the mean and the spread", REPEAT},
    {"warmup", 0, "N", "run it N times first, without counting", WARMUP},
    {"append", 0, NULL, "add to the folder, and do not move its records aside", APPEND},
    {"by", 0, "KEY,...", "group the summary by these keys (exe)", SUMMARY_KEYS},
    {"quiet", 'q', NULL, "print no summary", QUIET},
    {0},
};

static const struct usage_spec usage = {
    "pretally run [OPTION]... -- COMMAND [ARGUMENT]...",
    "Counts every process of COMMAND, writes a record for each, and prints a summary on stderr.\n"
    "It ends as COMMAND did. Earlier records in DIR are first moved to DIR.1, DIR.2 and so on.\n"
    "Records hold each program's arguments, which can be secrets; PRETALLY_ARGS=off omits them.",
    "  pretally run -- make -j8\n"
    "  pretally run -o base -r 5 -e instructions,page-faults -- ctest\n"
    "  pretally run --sample --by symbol -- ./benchmark\n",
    (const struct option_spec *const[]){setup_options, run_options, NULL},
    .stops_at_operand = true,
};

struct run_flags {
    struct setup_flags setup;
    struct job job;
    struct repetition repetition;
    char *keys;
    bool quiet;
};

static void take_option(const struct option_spec *option, const char *value, void *context)
{
    struct run_flags *flags = context;
    switch (option->tag) {
    case SIMULATE:
        flags->setup.simulation.is_on = true;
        break;
    case REPEAT:
        flags->repetition.repeats = (unsigned)option_number(option, value, 1, MOST_REPEATS);
        break;
    case WARMUP:
        flags->repetition.warmups = (unsigned)option_number(option, value, 0, MOST_REPEATS);
        break;
    case APPEND:
        flags->job.append = true;
        break;
    case SUMMARY_KEYS:
        option_append(&flags->keys, value);
        break;
    case QUIET:
        flags->quiet = true;
        break;
    default:
        setup_take_option(option, value, &flags->setup);
    }
}

/* Before the command starts, and not after it has taken its hour. */
static void require_recorded(const struct grouping *grouping, const struct setup *setup)
{
    const struct settings *settings = &setup->settings;
    const char *split = grouping->split == SPLIT_CPU ? "cpu" : "thread";
    bool has_samples = setup->simulation.is_on ? setup->simulation.divided < SIMULATED_EVENT_COUNT
                                               : sampling_is_on(settings);
    for (const struct key_use *use = grouping->keys; use < grouping->keys + grouping->count;
         use++) {
        const struct key *key = use->key;
        if (strcmp(key->name, "stack") == 0 && !settings_on(settings, SETTING_STACKS) &&
            !setup->simulation.has_stacks)
            fail("--by stack needs call stacks\nadd --stacks");
        if (key->needs & NEEDS_SAMPLES && !has_samples)
            fail("--by %s needs samples\nadd --sample", key->name);
        if (strcmp(key->name, "line") == 0 && use->argument && setup->simulation.is_on)
            fail(NO_OUTER_LINES);
        if (use->needs_split && strcmp(settings_get(settings, SETTING_SPLIT), split) != 0)
            fail("--by %s needs counts for each %s\nadd --split %s", key->name, split, split);
        if (strcmp(key->name, "interval") == 0 && !settings_number(settings, SETTING_INTERVAL))
            fail("--by interval needs readings over time\nadd -I 100, for one each 100 ms");
    }
}

static bool lacks_pmu(const struct dataset *dataset)
{
    const struct program *first = dataset->programs->pdata[0];
    for (const struct event *event = first->events; event->name; event++)
        if (strcmp(event->name, "instructions") == 0 && event->status == STATUS_NOT_SUPPORTED)
            return true;
    return false;
}

/* Names can lie in the arguments, which are slow to read, and seldom needed here. */
static void advise_on_tests(const struct dataset *dataset, const char *const *paths, uint64_t run,
                            char *const *command)
{
    g_autofree char *advice = silent_runner_advice(dataset, (const char *const *)command);
    g_autoptr(Dataset) whole = advice ? dataset_read(paths, NEEDS_ARGUMENTS, run, NULL) : NULL;
    if (!whole || whole->programs->len == 0)
        return;
    struct test_names *names = test_names_new(whole, TEST_OUTERMOST);
    const struct program *any = whole->programs->pdata[0];
    if (!test_names_tell_apart(names, whole) && !any->test && !test_marked(any, any->variables))
        fprintf(stderr, "%s\n", advice);
    test_names_free(names);
}

static gboolean summarise(const struct setup *setup, char *const *command,
                          struct grouping *grouping, GError **error)
{
    const char *const paths[] = {settings_get(&setup->settings, SETTING_DIR), NULL};
    g_autoptr(Dataset) dataset =
        dataset_read(paths, grouping->needs | balance_needs(grouping), setup->handoff.run, error);
    if (!dataset)
        return FALSE;
    if (dataset->processes->len == 0)
        return refuse(error,
                      "no process left a record in %s\n"
                      "check include and exclude, or try `pretally doctor COMMAND`",
                      paths[0]);
    g_autoptr(Report) report =
        report_build(dataset, grouping,
                     &(struct report_choices){
                         .top = SUMMARY_ROWS, .top_is_unasked = true, .wants_balances = true},
                     error);
    if (!report)
        return FALSE;
    fputc('\n', stderr);
    format_find("text", NULL)->write(stderr, report, NULL);
    if (!grouping_has(grouping, "test"))
        advise_on_tests(dataset, paths, setup->handoff.run, command);
    if (lacks_pmu(dataset))
        fputs("no PMU: " WITHOUT_PMU_ADVICE "\n", stderr);
    g_autofree char *folder = printable(paths[0]);
    fprintf(stderr, "records: %s\n", folder);
    return TRUE;
}

static int run(char **argv)
{
    struct run_flags flags = {0};
    flags.job.command = options_parse(&usage, argv, take_option, &flags);
    if (!flags.job.command[0])
        fail("no command to run\nusage: %s", usage.synopsis);
    g_autoptr(GError) error = NULL;
    struct grouping grouping;
    grouping_parse(&grouping, flags.keys ? flags.keys : "exe", &error);
    fail_on(error);
    flags.setup.simulation.subject = flags.quiet ? NULL : path_base_name(flags.job.command[0]);
    struct setup *setup = flags.job.setup = setup_for_run(&flags.setup);
    require_recorded(&grouping, setup);
    int status = collect(&flags.job, flags.repetition);
    /* Whatever has become of stderr, we end as the command did. */
    signal(SIGPIPE, SIG_IGN);
    if (!flags.quiet && !summarise(setup, flags.job.command, &grouping, &error))
        notice("%s", error->message);
    exit_like(status);
}

static const struct command run_command = {"run", "count every process of a command", 10, run};
REGISTER(command, run_command);
