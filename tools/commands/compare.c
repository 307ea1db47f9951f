#include "collect/setup.h"
#include "commands/command.h"
#include "compare/render/compare_output.h"

enum { OUTPUT = COMPARE_FIRST_FREE_TAG };

static const struct option_spec own_options[] = {
    {"output", 'o', "FILE",
     "write to FILE, whole or not at all; without --format,\n"
     "the ending .json, .md or .html chooses one",
     OUTPUT},
    {0},
};

static const struct usage_spec usage = {
    "pretally compare [OPTION]... BASE NEW",
    "Shows what changed from BASE to NEW with its confidence interval, the worst first. Ends with\n"
    "status 1 if something is significantly worse by more than the threshold, if a row or an\n"
    "event of BASE is missing or newly incomplete in NEW, or if nothing could be judged. Record\n"
    "both with `run -r 5`.",
    "  pretally compare base new\n"
    "  pretally compare --threshold cpu_ns=10% base new\n"
    "  pretally compare --format markdown -o comment.md base.jsonl new.jsonl\n",
    (const struct option_spec *const[]){compare_options, own_options, NULL},
    .stops_at_operand = false,
};

struct compare_flags {
    struct compare_request *request;
    const char *output;
};

static void take_option(const struct option_spec *option, const char *value, void *context)
{
    struct compare_flags *flags = context;
    if (option->tag == OUTPUT)
        flags->output = value;
    else
        compare_take_option(option, value, flags->request);
}

static int compare(char **argv)
{
    g_auto(CompareRequest) request = {0};
    struct compare_flags flags = {&request, "-"};
    char **paths = options_parse(&usage, argv, take_option, &flags);
    if (g_strv_length(paths) != 2)
        fail("compare needs two paths, and was given %u; `pretally merge` joins several into one\n"
             "usage: %s",
             g_strv_length(paths), usage.synopsis);
    g_autoptr(GError) error = NULL;
    compare_output_check(&request, flags.output, &error);
    fail_on(error);
    struct setup *setup = setup_load(&(struct setup_flags){.config = request.config}, &error);
    fail_on(error);
    compare_request_check(&request, &setup->settings, &error);
    fail_on(error);

    g_autoptr(Comparison) comparison = compare_paths(&request, paths[0], paths[1], &error);
    fail_on(error);
    compare_output_write(&request, flags.output, comparison, &error);
    fail_on(error);
    return comparison_exit_status(comparison);
}

static const struct command compare_command = {"compare", "find regressions between two runs", 35,
                                               compare};
REGISTER(command, compare_command);
