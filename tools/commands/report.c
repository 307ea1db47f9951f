#include "collect/setup.h"
#include "commands/command.h"
#include "render/format.h"
#include "support/files/whole_file.h"
#include "table/balance.h"
#include "table/sample_reader.h"

enum { KEYS, KEY_ALIAS, SAMPLES, FORMAT, SORT, TOP, STRICT, OUTPUT, CONFIG };

static const struct option_spec report_options[] = {
    {"by", 0, "KEY,...",
     "total, exe (the default), process, thread, command, input,\n"
     "test, label, host, rank, repeat, interval, cpu, core, cluster,\n"
     "cache[=L2], die, socket, node, symbol, line[=outer], module,\n"
     "stack, waiting",
     KEYS},
    {"samples", 0, NULL, "show each row's samples beside its counts", SAMPLES},
    {"format", 0, "FORMAT",
     "text (the default), json, csv, markdown, html, trace, perf,\n"
     "perf-csv, perf-json, perf-json-newer, lit, bencher,\n"
     "bencher-v1, github-benchmark, folded, pprof",
     FORMAT},
    {"sort", 0, "NAME", "an event, metric or usage field, highest first; or \"key\"", SORT},
    {"top", 0, "N", "show only the first N rows", TOP},
    {"strict", 0, NULL, "end with status 1 if there is any gap in the records", STRICT},
    {"output", 'o', "FILE",
     "write to FILE, whole or not at all; without --format,\n"
     "the ending chooses: .json, .csv, .md, .html, .folded, .pprof",
     OUTPUT},
    {"config", 'c', "FILE", "take [metrics] from this config", CONFIG},
    {"no-aggr", 'A', NULL, "perf's spelling of --by cpu", KEY_ALIAS},
    {"per-thread", 0, NULL, "perf's spelling of --by thread", KEY_ALIAS},
    {"per-core", 0, NULL, "perf's spelling of --by core", KEY_ALIAS},
    {"per-cache", 0, "[L2]", "perf's spelling of --by cache", KEY_ALIAS},
    {"per-cluster", 0, NULL, "perf's spelling of --by cluster", KEY_ALIAS},
    {"per-die", 0, NULL, "perf's spelling of --by die", KEY_ALIAS},
    {"per-socket", 0, NULL, "perf's spelling of --by socket", KEY_ALIAS},
    {"per-node", 0, NULL, "perf's spelling of --by node", KEY_ALIAS},
    {0},
};

static const struct usage_spec usage = {
    "pretally report [OPTION]... [PATH]...",
    "Groups records into a table. A PATH is a folder, a process's file or a merged file, or -\n"
    "for standard input; the default is the folder of the settings.\n"
    "Records, rows by process or command, and the formats html, trace and perf show commands'\n"
    "arguments, which can hold secrets. PRETALLY_ARGS=off keeps them out of the records.",
    "  pretally report pretally.out\n"
    "  pretally report --by test,exe --sort instructions --top 20 pretally.out\n"
    "  pretally report --by input --sort weighted_wall_ns pretally.out\n"
    "  pretally report --format html -o report.html pretally.out\n"
    "  pretally report --by total --format json build.jsonl | jq .rows[0].events\n",
    (const struct option_spec *const[]){report_options, NULL},
    .stops_at_operand = false,
};

struct report_flags {
    struct setup_flags setup;
    struct report_choices choices;
    char *keys;
    const char *format, *output;
    bool samples, strict;
};

static void add_alias(struct report_flags *flags, const struct option_spec *option,
                      const char *value)
{
    const char *name = option->letter == 'A' ? "cpu" : option->name + strlen("per-");
    g_autofree char *key = g_strconcat(name, value ? "=" : NULL, value, NULL);
    option_append(&flags->keys, key);
}

static void take_option(const struct option_spec *option, const char *value, void *context)
{
    struct report_flags *flags = context;
    switch (option->tag) {
    case KEYS:
        option_append(&flags->keys, value);
        break;
    case KEY_ALIAS:
        add_alias(flags, option, value);
        break;
    case SAMPLES:
        flags->samples = true;
        break;
    case FORMAT:
        flags->format = value;
        break;
    case SORT:
        flags->choices.sort = value;
        break;
    case TOP:
        flags->choices.top = option_number(option, value, 1, UINT32_MAX);
        break;
    case STRICT:
        flags->strict = true;
        break;
    case OUTPUT:
        flags->output = value;
        break;
    default:
        flags->setup.config = value;
    }
}

static void write_report(const struct report_flags *flags, const struct format *format,
                         const struct report *report)
{
    g_autoptr(GError) error = NULL;
    struct whole_file file;
    if (whole_file_open(&file, flags->output, &error)) {
        if (format->write(file.stream, report, &error))
            whole_file_finish(&file, &error);
        else
            whole_file_discard(&file);
    }
    fail_on(error);
    bool gaps_unseen =
        !format->includes_notes || (flags->strict && strcmp(format->name, "text") != 0);
    for (guint i = 0; gaps_unseen && i < report->notes->len; i++)
        if (g_array_index(report->notes, struct note, i).is_gap)
            notice("gap: %s", g_array_index(report->notes, struct note, i).text);
}

static int report(char **argv)
{
    struct report_flags flags = {.choices.wants_balances = true, .output = "-"};
    const char *const *paths =
        (const char *const *)options_parse(&usage, argv, take_option, &flags);
    g_autoptr(GError) error = NULL;
    const struct format *format =
        format_find(flags.format ? flags.format : format_of_file(flags.output), &error);
    fail_on(error);
    output_guard(flags.output, SPARE_ALL_RECORDS, &error);
    fail_on(error);
    struct grouping grouping;
    const char *usual_keys = format->default_keys ? format->default_keys : "exe";
    g_autofree char *keys =
        g_strjoin(",", flags.keys ? flags.keys : usual_keys, format->own_key, NULL);
    grouping_parse(&grouping, keys, &error);
    fail_on(error);
    grouping.has_weighted_wall = true;
    grouping.needs |= flags.samples ? NEEDS_SAMPLES : 0;

    /* A mistake in settings that were not asked for is no reason to withhold a report. */
    struct setup *setup = setup_load(&flags.setup, &error);
    if (error && !flags.setup.config) {
        notice("%s", error->message);
        g_clear_error(&error);
    }
    fail_on(error);
    flags.choices.metrics = settings_get(&setup->settings, SETTING_METRICS);
    settings_anchor_dir(&setup->settings, setup->environment);
    const char *const usual_paths[] = {settings_get(&setup->settings, SETTING_DIR), NULL};
    paths = paths[0] ? paths : usual_paths;

    unsigned needs = grouping.needs | format->needs | balance_needs(&grouping);
    g_autoptr(Dataset) dataset = dataset_read(paths, needs, 0, &error);
    if (!dataset || !dataset_require_processes(dataset, paths, &error) ||
        (flags.samples && !samples_require(dataset, "--samples", &error)))
        fail_on(error);
    g_autoptr(Report) built = report_build(dataset, &grouping, &flags.choices, &error);
    fail_on(error);
    write_report(&flags, format, built);
    return flags.strict && report_has_gaps(built) ? EXIT_GAP : 0;
}

static const struct command report_command = {"report", "group records into a table", 30, report};
REGISTER(command, report_command);
