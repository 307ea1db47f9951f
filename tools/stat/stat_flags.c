#include "stat/stat_flags.h"

#include "core/base/files.h"
#include "core/machine/topology.h"
#include "support/messages.h"
#include "table/repeats.h"

/* Of several modes, perf takes the last in this order. */
static const char *const mode_keys[] = {"total", "node", "socket", "die", "cluster",
                                        "cache", "core", "thread", "cpu"};
enum { NODE = 1, SOCKET, DIE, CLUSTER, CACHE, CORE, THREAD, CPU };
enum {
    EVENTS = CPU + 1,
    CSV,
    JSON,
    SPELLING,
    OUTPUT,
    APPEND,
    REPEAT,
    INTERVAL,
    ALL,
    CPUS,
    LACKING
};

static const struct option_spec stat_options[] = {
    {"event", 'e', "EVENTS", "what to count; by default, what perf counts", EVENTS},
    {"field-separator", 'x', "SEP", "write CSV, with SEP between the fields", CSV},
    {"json-output", 'j', NULL, "write JSON, one object on each line", JSON},
    {"json", 0, NULL, "the same as -j", JSON},
    {"json-spelling", 0, "WHICH",
     "write JSON as perf 6.12 does (6.12), or with \"counters\" and\n"
     "without empty metrics (newer)",
     SPELLING},
    {"output", 'o', "FILE", "write to FILE, and not to stderr", OUTPUT},
    {"append", 0, NULL, "add to FILE", APPEND},
    {"repeat", 'r', "N", "run it N times; give the mean and its standard error", REPEAT},
    {"interval-print", 'I', "MS", "print the counts of every MS milliseconds", INTERVAL},
    {"all-cpus", 'a', NULL, "count the whole system while the command runs", ALL},
    {"cpu", 'C', "LIST", "the same, on these CPUs: 0-3,8", CPUS},
    {"no-aggr", 'A', NULL, "a line for each CPU", CPU},
    {"no-merge", 0, NULL, "the same as -A", CPU},
    {"per-thread", 0, NULL, "for each thread", THREAD},
    {"per-core", 0, NULL, "for each core", CORE},
    {"per-cache", 0, "[L2]", "for each cache of that level, or of the last", CACHE},
    {"per-cluster", 0, NULL, "for each cluster", CLUSTER},
    {"per-die", 0, NULL, "for each die", DIE},
    {"per-socket", 0, NULL, "for each socket", SOCKET},
    {"per-node", 0, NULL, "for each NUMA node", NODE},
    {0},
};

// clang-format off
#define LACKS(name, letter) {name, letter, "[ANY]", NULL, LACKING}

static const struct option_spec lacking_options[] = {
    LACKS("big-num", 'B'), LACKS("delay", 'D'), LACKS("detailed", 'd'), LACKS("cgroup", 'G'),
    LACKS("group", 'g'), LACKS("no-inherit", 'i'), LACKS("metrics", 'M'), LACKS("null", 'n'),
    LACKS("pid", 'p'), LACKS("sync", 'S'), LACKS("tid", 't'), LACKS("transaction", 'T'),
    LACKS("verbose", 'v'), LACKS("bpf-prog", 'b'), LACKS("all-kernel", 0), LACKS("all-user", 0),
    LACKS("bpf-attr-map", 0), LACKS("bpf-counters", 0), LACKS("control", 0), LACKS("cputype", 0),
    LACKS("filter", 0), LACKS("for-each-cgroup", 0), LACKS("hybrid-merge", 0),
    LACKS("interval-clear", 0), LACKS("interval-count", 0), LACKS("iostat", 0), LACKS("log-fd", 0),
    LACKS("metric-no-group", 0), LACKS("metric-no-merge", 0), LACKS("metric-no-threshold", 0),
    LACKS("metric-only", 0), LACKS("no-big-num", 0), LACKS("no-csv-summary", 0),
    LACKS("no-scale", 0), LACKS("percore-show-thread", 0), LACKS("pfm-events", 0), LACKS("post", 0),
    LACKS("pre", 0), LACKS("quiet", 0), LACKS("record-tpebs", 0), LACKS("scale", 0),
    LACKS("smi-cost", 0), LACKS("summary", 0), LACKS("table", 0), LACKS("td-level", 0),
    LACKS("timeout", 0), LACKS("topdown", 0), {0},
};
// clang-format on

static const struct usage_spec usage = {
    "pretally stat [OPTION]... -- COMMAND [ARGUMENT]...",
    "Counts COMMAND and its descendants, and prints what perf stat would, on stderr. It ends as\n"
    "COMMAND did, and keeps no records. The --per-* modes need neither -a nor privileges.",
    "  pretally stat -e instructions,page-faults -r 5 -- ./benchmark\n"
    "  pretally stat -x, -o counts.csv --per-cluster -- make -j8\n"
    "  pretally stat -j -a -A -I 1000 -- sleep 10\n",
    (const struct option_spec *const[]){stat_options, lacking_options, NULL},
    .stops_at_operand = true,
};

struct parsing {
    struct stat_flags *flags;
    int mode;
    const char *cache_level;
};

G_NORETURN static void fail_lacking(const struct option_spec *option)
{
    g_autofree char *letter = option->letter ? g_strdup_printf("-%c, ", option->letter) : NULL;
    fail("perf stat's %s--%s is not supported; leave it out\n"
         "`pretally stat --help` lists the flags that are",
         letter ? letter : "", option->name);
}

static enum perf_form json_form(const char *spelling)
{
    bool is_newer = span_is_caseless(span_of(spelling), "newer");
    if (!is_newer && !span_is(span_of(spelling), "6.12"))
        fail("--json-spelling: '%s' is neither 6.12 nor newer", spelling);
    return is_newer ? PERF_JSON_NEWER : PERF_JSON;
}

static void take_option(const struct option_spec *option, const char *value, void *context)
{
    struct parsing *parsing = context;
    struct stat_flags *flags = parsing->flags;
    if (option->tag == LACKING)
        fail_lacking(option);
    if (value && !value[0])
        fail("--%s is empty; give it a value, or leave it out", option->name);
    switch (option->tag) {
    case EVENTS:
        option_append(&flags->setup.values[SETTING_EVENTS], value);
        break;
    case CSV:
        flags->style.separator = g_strcmp0(value, "\\t") == 0 ? "\t" : value;
        break;
    case JSON:
        flags->style.form = MAX(flags->style.form, PERF_JSON);
        break;
    case SPELLING:
        flags->style.form = json_form(value);
        break;
    case OUTPUT:
        flags->output = g_strcmp0(value, "-") == 0 ? NULL : value;
        break;
    case APPEND:
        flags->append = true;
        break;
    case REPEAT:
        flags->repeats = (unsigned)option_number(option, value, 1, MOST_REPEATS);
        break;
    case INTERVAL:
        flags->interval_ms = option_number(option, value, 0, 86400000);
        break;
    case ALL:
        flags->all_cpus = true;
        break;
    case CPUS:
        flags->cpu_list = value;
        break;
    default:
        parsing->mode = MAX(parsing->mode, option->tag);
        parsing->cache_level = option->tag == CACHE ? value : parsing->cache_level;
    }
}

void stat_flags_parse(struct stat_flags *flags, char **argv)
{
    *flags = (struct stat_flags){.repeats = 1};
    struct parsing parsing = {.flags = flags};
    flags->command = options_parse(&usage, argv, take_option, &parsing);
    if (!flags->command[0])
        fail("no command to run%s\nusage: %s",
             flags->all_cpus ? "; to count the system for a while, try -- sleep 10" : "",
             usage.synopsis);
    if (g_strv_contains((const char *const[]){"record", "report", NULL}, flags->command[0]))
        fail("`perf stat %s` is not supported; for a program of that name, give its path\n"
             "`pretally run` keeps records, and `pretally report --format perf` prints them",
             flags->command[0]);
    if (flags->style.separator && flags->style.form != PERF_TEXT)
        fail("-x writes CSV and -j writes JSON; leave one out");
    if (parsing.mode == THREAD && flags->cpu_list)
        fail("counts are split by CPU or by thread, never both; leave out -C or --per-thread");
    if (flags->style.separator)
        flags->style.form = PERF_CSV;
    flags->style.runs = flags->repeats;
    flags->key = g_strjoin("=", mode_keys[parsing.mode],
                           parsing.mode == CACHE ? parsing.cache_level : NULL, NULL);
}

size_t stat_flags_cpus(const struct stat_flags *flags, int *cpus)
{
    size_t count = topology_list_cpus(cpus, "/sys");
    if (count == 0)
        fail("cannot tell which CPUs there are, since /sys/devices/system/cpu/online cannot be "
             "read\nmount sysfs, or leave out -a, -A, -C and the --per-* flags");
    if (!flags->cpu_list)
        return count;
    bool online[TOPOLOGY_MOST_CPUS] = {0}, chosen[TOPOLOGY_MOST_CPUS] = {0};
    for (size_t i = 0; i < count; i++)
        online[cpus[i]] = true;
    for (struct span rest = span_of(flags->cpu_list); rest.length > 0;) {
        struct span range = span_trim(span_take(&rest, ','));
        uint64_t cpu, last;
        if (!range_list_next(&range, &cpu, &last))
            fail("-C: '%s' is not a list of CPUs, such as 0-3,8", flags->cpu_list);
        for (; cpu <= last; chosen[cpu++] = true)
            if (cpu >= TOPOLOGY_MOST_CPUS || !online[cpu])
                fail("-C: CPU %ju is not online; `lscpu` lists those that are", (uintmax_t)cpu);
    }
    count = 0;
    for (int cpu = 0; cpu < TOPOLOGY_MOST_CPUS; cpu++)
        if (chosen[cpu])
            cpus[count++] = cpu;
    return count;
}
