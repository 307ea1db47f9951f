#include "collect/setup.h"
#include "commands/command.h"
#include "compare/render/compare_format.h"
#include "render/format.h"
#include "suites/test_names.h"
#include "support/whole_file.h"

enum { KEYS, EVENTS, THRESHOLD, FORMAT, TOP, OUTPUT, CONFIG };

static const struct option_spec compare_options[] = {
    {"by", 0, "KEY,...", "match rows by these keys: test if BASE has tests, or else exe", KEYS},
    {"events", 'e', "EVENTS",
     "judge these events or usage fields; by default the steadiest\n"
     "that both sides have, and those with a threshold of their own",
     EVENTS},
    {"threshold", 0, "N%", "the rise that is allowed (2%); EVENT=N% sets it for one event",
     THRESHOLD},
    {"format", 0, "FORMAT", "text (the default), json, markdown, html", FORMAT},
    {"top", 0, "N", "show only the N worst changes", TOP},
    {"output", 'o', "FILE",
     "write to FILE, whole or not at all; without --format,\n"
     "the ending .json, .md or .html chooses one",
     OUTPUT},
    {"config", 'c', "FILE", "take [thresholds] from this config", CONFIG},
    {0},
};

static const struct usage_spec usage = {
    "pretally compare [OPTION]... BASE NEW",
    "Shows each change from BASE to NEW with its confidence interval, the worst first. Ends with\n"
    "status 1 if something is significantly worse by more than the threshold, or if a row or an\n"
    "event of BASE is missing or newly incomplete in NEW. Record both with `run -r 5`.",
    "  pretally compare base new\n"
    "  pretally compare -e task-clock --threshold 10% base new\n"
    "  pretally compare --format markdown -o comment.md base.jsonl new.jsonl\n",
    (const struct option_spec *const[]){compare_options, NULL},
    .stops_at_operand = false,
};

struct compare_flags {
    struct setup_flags setup;
    char *keys, *events;
    GString *thresholds;
    const char *format, *output;
    size_t top;
};

static void add_thresholds(GString *lines, const char *list)
{
    struct span rest = span_of(list);
    do {
        struct span item = events_take_item(&rest);
        g_autofree char *text = g_strndup(item.start, item.length);
        char *equals = strrchr(text, '=');
        g_autoptr(GError) error = NULL;
        if (equals)
            *equals = '\0';
        /* "2,5%" is one number, written with a decimal comma. */
        const char *amount = equals ? equals + 1 : strchr(list, '=') ? text : list;
        if (!threshold_parse(amount, &(double){0}, &error))
            fail("--threshold: %s", error->message);
        g_string_append_printf(lines, "%s=%s\n", equals ? g_strstrip(text) : "default", amount);
    } while (rest.length > 0);
}

static void take_option(const struct option_spec *option, const char *value, void *context)
{
    struct compare_flags *flags = context;
    switch (option->tag) {
    case KEYS:
    case EVENTS:
        option_append(option->tag == KEYS ? &flags->keys : &flags->events, value);
        break;
    case THRESHOLD:
        add_thresholds(flags->thresholds, value);
        break;
    case FORMAT:
        flags->format = value;
        break;
    case TOP:
        flags->top = option_number(option, value, 1, UINT32_MAX);
        break;
    case OUTPUT:
        flags->output = value;
        break;
    default:
        flags->setup.config = value;
    }
}

static struct grouping parse_keys(const char *keys)
{
    g_autoptr(GError) error = NULL;
    struct grouping grouping;
    grouping_parse(&grouping, keys, &error);
    fail_on(error);
    for (size_t i = 0; i < grouping.count; i++)
        if (grouping.keys[i].key->is_one_off)
            fail("a %s does not recur from run to run, so it cannot be matched\n"
                 "try --by test, --by exe or --by total",
                 grouping.keys[i].key->name);
    return grouping;
}

static struct dataset *read_side(const char *path, unsigned needs)
{
    const char *const paths[] = {path, NULL};
    g_autoptr(GError) error = NULL;
    struct dataset *dataset = dataset_read(paths, needs, 0, &error);
    if (dataset)
        dataset_require_processes(dataset, paths, &error);
    fail_on(error);
    return dataset;
}

static struct report *group_side(const struct dataset *dataset, struct grouping *grouping)
{
    g_autoptr(GError) error = NULL;
    struct report *report =
        report_build(dataset, grouping, &(struct report_choices){.sort = "key"}, &error);
    fail_on(error);
    return report;
}

static int compare(char **argv)
{
    g_autoptr(GString) thresholds = g_string_new(NULL);
    struct compare_flags flags = {.thresholds = thresholds, .output = "-"};
    char **paths = options_parse(&usage, argv, take_option, &flags);
    if (g_strv_length(paths) != 2)
        fail("compare needs two paths, and was given %u; `pretally merge` joins several into one\n"
             "usage: %s",
             g_strv_length(paths), usage.synopsis);
    g_autoptr(GError) error = NULL;
    const struct compare_format *format =
        compare_format_find(flags.format ? flags.format : format_of_file(flags.output), &error);
    fail_on(error);
    output_guard(flags.output, SPARE_ALL_RECORDS, &error);
    fail_on(error);
    struct grouping grouping = parse_keys(flags.keys ? flags.keys : "test");
    struct setup *setup = setup_load(&flags.setup, &error);
    fail_on(error);

    g_autoptr(Dataset) base_records = read_side(paths[0], grouping.needs);
    g_autoptr(Dataset) new_records = read_side(paths[1], grouping.needs);
    test_names_pair(base_records, new_records);
    if (!flags.keys && !dataset_has_tests(base_records))
        grouping = parse_keys("exe");
    g_autoptr(Report) base = group_side(base_records, &grouping);
    g_autoptr(Report) new = group_side(new_records, &grouping);
    struct comparison_choices choices = {
        {flags.events, thresholds->str, settings_get(&setup->settings, SETTING_THRESHOLDS)},
        flags.top};
    g_autoptr(Comparison) comparison = comparison_build(base, new, &choices, &error);
    fail_on(error);

    struct whole_file file;
    if (whole_file_open(&file, flags.output, &error)) {
        format->write(file.stream, comparison);
        whole_file_finish(&file, &error);
    }
    fail_on(error);
    return comparison->passed ? 0 : EXIT_GAP;
}

static const struct command compare_command = {"compare", "find regressions between two runs", 35,
                                               compare};
REGISTER(command, compare_command);
