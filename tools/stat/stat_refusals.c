#include "stat/stat_refusals.h"

#include "support/messages.h"

#define FOR_CGROUPS \
    "count the cgroup's processes instead: -p \"$(paste -sd, /sys/fs/cgroup/NAME/cgroup.procs)\""
#define FOR_METRICS                                                                        \
    "name the metric's events with -e, or define it under [metrics] in the config, which " \
    "`pretally run` and `pretally report` work out"
#define FOR_TOPDOWN "for Intel's four level-1 shares, use `pretally run -e topdown -- COMMAND`"
#define FOR_BPF_COUNTERS \
    "it changes only how perf reads its counters, so drop it for the same counts"
#define FOR_SUMMARY                                                                            \
    "`pretally run -I MS` keeps both: `pretally report --format perf` prints the totals, and " \
    "with --by interval, the intervals"

static const struct refusal {
    const char *name;
    char letter;
    const char *advice;
} refusals[] = {
    {"cgroup", 'G', FOR_CGROUPS},
    {"for-each-cgroup", 0, FOR_CGROUPS},
    {"filter", 0, "a tracepoint is counted whole here; to count only some of its hits, use perf"},
    {"bpf-prog", 'b', "to count a BPF program, use perf, or `bpftool prog profile`"},
    {"bpf-counters", 0, FOR_BPF_COUNTERS},
    {"bpf-attr-map", 0, FOR_BPF_COUNTERS},
    {"group", 'g', "write the group in braces: -e '{cycles,instructions}'"},
    {"pfm-events", 0, "give the same names to -e, which takes libpfm4's"},
    {"metrics", 'M', FOR_METRICS},
    {"metric-no-group", 0, FOR_METRICS},
    {"metric-no-merge", 0, FOR_METRICS},
    {"metric-no-threshold", 0, FOR_METRICS},
    {"record-tpebs", 0, "retirement latencies serve perf's vendor metrics; use perf for those"},
    {"metric-only", 0,
     "use -x, and take the last two fields of each line: the metric and its unit"},
    {"topdown", 0, FOR_TOPDOWN},
    {"td-level", 0, FOR_TOPDOWN},
    {"transaction", 'T', "name the events: -e cycles,cpu/cycles-t/,cpu/tx-start/,cpu/el-start/"},
    {"smi-cost", 0, "count the interrupts with -a -e msr/smi/; their cost in cycles takes perf"},
    {"iostat", 0, "name the uncore_iio PMUs' events with -a -e; `pretally list` shows them"},
    {"percore-show-thread", 0, "use --per-core for the sum of each core, or -A for each CPU"},
    {"no-scale", 0,
     "for the raw count, multiply the value by the percent running, or count fewer events at once"},
    {"sync", 'S', "use --pre sync"},
    {"table", 0, "for each run's time, use -v -e duration_time"},
    {"summary", 0, FOR_SUMMARY},
    {"no-csv-summary", 0, FOR_SUMMARY},
    {"interval-clear", 0, "use `watch pretally stat --timeout MS ...`, or let -I scroll"},
    {"quiet", 0, "use -o /dev/null"},
};

struct option_spec *stat_refused_options(void)
{
    struct option_spec *options = g_new0(struct option_spec, G_N_ELEMENTS(refusals) + 1);
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++)
        options[i] = (struct option_spec){refusals[i].name, refusals[i].letter, "[ANY]", NULL,
                                          STAT_REFUSED_TAG};
    return options;
}

void stat_refuse(const struct option_spec *option)
{
    const struct refusal *refusal = refusals;
    while (refusal->name != option->name)
        refusal++;
    g_autofree char *letter = option->letter ? g_strdup_printf("-%c, ", option->letter) : NULL;
    fail("perf stat's %s--%s is not supported\n%s", letter ? letter : "", option->name,
         refusal->advice);
}
