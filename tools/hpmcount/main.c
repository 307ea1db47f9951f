/* AIX's hpmcount, for Linux. LLVM's test-suite runs it for `lit --param profile=hpmcount`. */
#include "collect/affinity.h"
#include "collect/collector.h"
#include "core/base/files.h"
#include "hpmcount/sheet.h"
#include "support/files/whole_file.h"
#include "support/messages.h"

#include <signal.h>

#define NAME_EVENTS "name events with -e; `pretally list` shows them"
#define DEFINE_METRICS "define your own under [metrics] in a config, and name it with -c"

enum { OUTPUT = SETUP_FIRST_FREE_TAG, CPU, KERNEL, AIX_ONLY };

static const struct option_spec options[] = {
    {"output", 'o', "FILE", "write the report to FILE, and the records to FILE.records", OUTPUT},
    {"events", 'e', "EVENTS", "what to count: perf's names, libpfm4's names, presets",
     SETTING_EVENTS},
    {"config", 'c', "FILE", "read this config of pretally's", SETUP_CONFIG_TAG},
    {"cpu", 0, "N", "bind the program to CPU N", CPU},
    {"kernel", 'k', NULL, "count the kernel's work too; this is done wherever it is permitted",
     KERNEL},
    {0},
};

static const struct {
    char letter;
    const char *purpose, *remedy;
} aix_flags[] = {
    {'a', "sums the tasks of a POE job", "use `pretally report` on the tasks' records"},
    {'b', "picks one of POWER's time bases", "leave it out"},
    {'d', "details POWER's event sets", "leave it out"},
    {'D', "picks AIX's metrics", DEFINE_METRICS},
    {'g', "picks POWER's event groups", NAME_EVENTS},
    {'H', "counts POWER's hypervisor", "leave it out"},
    {'m', "picks AIX's metric groups", DEFINE_METRICS},
    {'s', "picks POWER's event sets", NAME_EVENTS},
    {'x', "shows POWER's frequencies", "leave it out"},
};

/* Filled from aix_flags. */
static struct option_spec aix_options[G_N_ELEMENTS(aix_flags) + 1];

static const struct usage_spec usage = {
    "hpmcount [-o FILE] [OPTION]... PROGRAM [ARGUMENT]...",
    "Reports the wall time, resource usage, counters and derived metrics of PROGRAM and its\n"
    "children, as AIX's command does. Without -o, the report goes to stderr. It ends as PROGRAM\n"
    "did. AIX's -a, -b, -d, -D, -g, -H, -m, -s and -x have no meaning on Linux, and are refused.",
    "  hpmcount -o sort.txt --cpu 2 ./sort input\n"
    "  lit --param profile=hpmcount BUILD\n",
    (const struct option_spec *const[]){options, aix_options, NULL},
    .stops_at_operand = true,
};

struct flags {
    struct setup_flags setup;
    const char *output;
};

static void take_option(const struct option_spec *option, const char *value, void *context)
{
    struct flags *flags = context;
    if (option->tag == AIX_ONLY)
        fail("hpmcount -%c has no meaning on Linux: on AIX it %s\n%s", option->letter,
             aix_flags[option - aix_options].purpose, aix_flags[option - aix_options].remedy);
    if (option->tag == OUTPUT)
        flags->output = value;
    else if (option->tag == CPU)
        affinity_bind(0, (int)option_number(option, value, 0, TOPOLOGY_MOST_CPUS - 1));
    else if (option->tag != KERNEL)
        setup_take_option(option, value, &flags->setup);
}

static char **parse_options(char **argv, struct flags *flags)
{
    for (size_t i = 0; i < G_N_ELEMENTS(aix_flags); i++)
        aix_options[i] = (struct option_spec){"aix-only", aix_flags[i].letter, .tag = AIX_ONLY};
    char **command = options_parse(&usage, argv, take_option, flags);
    if (!command[0])
        fail("no program to run\nusage: %s", usage.synopsis);
    static const char *const variables[] = {"HPM_EVENT_SET", "HPM_EVENT_GROUP", "HPM_PMD_GROUP"};
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        if (g_getenv(variables[i]))
            notice("%s has no meaning on Linux, and is ignored\n" NAME_EVENTS, variables[i]);
    return command;
}

/* Old versions of lit show the test only in BUILD/FOLDER/Output/NAME.hpmcount_data, where a number
 * follows NAME if the test has several commands. The result is what new ones call it, or NULL. */
static char *lit_test_name(const char *output)
{
    g_autofree char *path = g_canonicalize_filename(output, NULL);
    g_auto(GStrv) parts =
        g_regex_split_simple("/Output/([^/]+?)[-0-9]*\\.hpmcount_data$", path, G_REGEX_RAW, 0);
    for (size_t end = strlen(parts[0]); parts[1] && end > 0; end--) {
        g_autofree char *site = g_strdup_printf("%.*s/lit.site.cfg", (int)end, path);
        if (path[end] != '/' || !g_file_test(site, G_FILE_TEST_EXISTS))
            continue;
        g_autofree char *test = g_strconcat(parts[0] + end, "/", parts[1], NULL);
        return g_strconcat("test-suite :: ", test + 1, NULL);
    }
    return NULL;
}

/* A stream has no place beside it, so its records go to the usual folder. */
static void place_records(struct flags *flags)
{
    const char *output = flags->output;
    if (!output[0] || strcmp(output, "-") == 0 || g_file_test(output, G_FILE_TEST_IS_DIR))
        fail("-o needs a file's name, and '%s' is none", output);
    if (g_str_has_prefix(output, "~/"))
        fail("the shell has not expanded the ~ in '%s'; write $HOME instead", output);
    g_autoptr(GError) error = NULL;
    output_guard(output, SPARE_ALL_RECORDS, &error);
    fail_on(error);
    g_autofree char *file = output_file_of(output);
    if (!file)
        return;
    flags->setup.values[SETTING_DIR] = g_strconcat(output, ".records", NULL);
    if (!g_getenv("LIT_CURRENT_TESTCASE") && !g_getenv("PRETALLY_TEST"))
        flags->setup.values[SETTING_TEST] = lit_test_name(output);
}

static gboolean write_report(const struct setup *setup, const char *output, char *const *command,
                             const struct outcome *outcome, GError **error)
{
    const char *const paths[] = {settings_get(&setup->settings, SETTING_DIR), NULL};
    g_autoptr(Dataset) dataset = dataset_read(paths, 0, setup->handoff.run, error);
    struct grouping grouping;
    if (!dataset || !dataset_require_processes(dataset, paths, error) ||
        !grouping_parse(&grouping, "total", error))
        return FALSE;
    g_autoptr(Report) report = report_build(dataset, &grouping, &(struct report_choices){0}, error);
    struct whole_file file = {.stream = stderr};
    if (!report || (output && !whole_file_open(&file, output, error)))
        return FALSE;
    sheet_write(file.stream, command, outcome, report);
    return !output || whole_file_finish(&file, error);
}

int main(int argc, char **argv)
{
    (void)argc;
    struct flags flags = {0};
    struct job job = {.command = parse_options(argv, &flags)};
    if (flags.output)
        place_records(&flags);
    job.setup = setup_for_run(&flags.setup);
    int status = collect(&job, (struct repetition){0});
    signal(SIGPIPE, SIG_IGN);
    g_autoptr(GError) error = NULL;
    if (write_report(job.setup, flags.output, job.command, &job.outcome, &error))
        exit_like(status);
    notice("%s", error->message);
    if (status != 0)
        exit_like(status);
    return EXIT_BAD_INPUT;
}
