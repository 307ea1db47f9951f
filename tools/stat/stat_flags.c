#include "stat/stat_flags.h"

#include "core/base/files.h"
#include "core/machine/topology.h"
#include "stat/stat_refusals.h"
#include "support/messages.h"
#include "table/repeats.h"

#include <fcntl.h>
#include <unistd.h>

/* Of several modes, perf takes the last in this order. */
static const char *const mode_keys[] = {"total", "node", "socket", "die", "cluster",
                                        "cache", "core", "thread", "cpu"};
enum { NODE = 1, SOCKET, DIE, CLUSTER, CACHE, CORE, THREAD, CPU };
/* The other flags: what is counted, in whom, when, and how it is written. */
enum { EVENTS = CPU + 1, DETAILED, NULL_RUN, ALL_USER, ALL_KERNEL, CPU_TYPE };
enum { ALL = CPU_TYPE + 1, CPUS, PIDS, TIDS, INHERIT, NO_INHERIT };
enum { REPEAT = NO_INHERIT + 1, PRE, POST, INTERVAL, INTERVAL_COUNT, TIMEOUT, DELAY, CONTROL };
enum { CSV = CONTROL + 1, JSON, SPELLING, OUTPUT, APPEND, LOG_FD, VERBOSE };
enum { BIG_NUMBERS = VERBOSE + 1, PLAIN_NUMBERS, ALWAYS_SO };

static const struct option_spec stat_options[] = {
    {"event", 'e', "EVENTS", "what to count; by default, what perf counts", EVENTS},
    {"detailed", 'd', NULL,
     "add the data caches; twice, the instruction cache and TLBs;\nthree times, prefetches",
     DETAILED},
    {"null", 'n', NULL, "count nothing, and give only the times", NULL_RUN},
    {"all-user", 0, NULL, "count every event in user space only", ALL_USER},
    {"all-kernel", 0, NULL, "count every event in the kernel only", ALL_KERNEL},
    {"cputype", 0, "TYPE", "on a hybrid CPU, count on one type of core, such as atom", CPU_TYPE},
    {"pid", 'p', "PID,...", "count these running processes, and not COMMAND", PIDS},
    {"tid", 't', "TID,...", "the same, for threads", TIDS},
    {"all-cpus", 'a', NULL, "count the whole system", ALL},
    {"cpu", 'C', "LIST", "the same, on these CPUs: 0-3,8", CPUS},
    {"no-inherit", 'i', NULL, "leave out new threads and child processes", NO_INHERIT},
    {"inherit", 0, NULL, NULL, INHERIT},
    {"repeat", 'r', "N", "run it N times; give the mean and its standard error", REPEAT},
    {"pre", 0, "SCRIPT", "run this in sh before each run, uncounted", PRE},
    {"post", 0, "SCRIPT", "the same, after each run that succeeds", POST},
    {"interval-print", 'I', "MS", "print the counts of every MS milliseconds", INTERVAL},
    {"interval-count", 0, "N", "print only N intervals", INTERVAL_COUNT},
    {"timeout", 0, "MS", "stop after MS milliseconds; COMMAND gets SIGTERM", TIMEOUT},
    {"delay", 'D', "MS", "start to count after MS milliseconds; -1 waits for --control", DELAY},
    {"control", 0, "CHANNEL",
     "take the orders enable and disable from fifo:PATH[,ACK_PATH]\nor fd:N[,ACK_N]", CONTROL},
    {"field-separator", 'x', "SEP", "write CSV, with SEP between the fields", CSV},
    {"json-output", 'j', NULL, "write JSON, one object on each line", JSON},
    {"json", 0, NULL, "the same as -j", JSON},
    {"json-spelling", 0, "WHICH",
     "write JSON as perf 6.12 does (6.12), or with \"counters\" and\n"
     "without empty metrics (newer)",
     SPELLING},
    {"output", 'o', "FILE", "write to FILE, and not to stderr", OUTPUT},
    {"append", 0, NULL, "add to FILE", APPEND},
    {"log-fd", 0, "N", "write to descriptor N, and not to stderr", LOG_FD},
    {"big-num", 'B', NULL, "group digits as the locale does, which is the default", BIG_NUMBERS},
    {"no-big-num", 0, NULL, "do not group digits", PLAIN_NUMBERS},
    {"verbose", 'v', NULL, "also give each run's counts, and why any is absent", VERBOSE},
    {"scale", 0, NULL, NULL, ALWAYS_SO},
    {"hybrid-merge", 0, NULL, NULL, ALWAYS_SO},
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

static const struct usage_spec usage = {
    "pretally stat [OPTION]... [-- COMMAND [ARGUMENT]...]",
    "Counts COMMAND and its descendants, and prints what perf stat would, on stderr. It ends as\n"
    "COMMAND did, and keeps no records. The --per-* modes need neither -a nor privileges.\n"
    "Without COMMAND, it counts what -p or -t names, or else the whole system, until Ctrl-C.",
    "  pretally stat -e instructions,page-faults -r 5 -- ./benchmark\n"
    "  pretally stat -x, -o counts.csv --per-cluster -- make -j8\n"
    "  pretally stat -d -p 4242 --timeout 10000\n"
    "  pretally stat -j -a -A -I 1000\n",
    .stops_at_operand = true,
};

struct parsing {
    struct stat_flags *flags;
    int mode;
    const char *cache_level, *pids, *tids, *control;
    bool wants_big_numbers;
};

static enum perf_form json_form(const char *spelling)
{
    bool is_newer = span_is_caseless(span_of(spelling), "newer");
    if (!is_newer && !span_is(span_of(spelling), "6.12"))
        fail("--json-spelling: '%s' is neither 6.12 nor newer", spelling);
    return is_newer ? PERF_JSON_NEWER : PERF_JSON;
}

static void take_event_option(struct stat_flags *flags, int tag, const char *value)
{
    if (tag == EVENTS)
        option_append(&flags->setup.values[SETTING_EVENTS], value);
    flags->detail += tag == DETAILED;
    flags->is_null |= tag == NULL_RUN;
    flags->all_user |= tag == ALL_USER;
    flags->all_kernel |= tag == ALL_KERNEL;
    flags->cpu_type = tag == CPU_TYPE ? value : flags->cpu_type;
}

static void take_subject_option(struct parsing *parsing, int tag, const char *value)
{
    struct stat_flags *flags = parsing->flags;
    flags->all_cpus |= tag == ALL;
    flags->cpu_list = tag == CPUS ? value : flags->cpu_list;
    parsing->pids = tag == PIDS ? value : parsing->pids;
    parsing->tids = tag == TIDS ? value : parsing->tids;
    flags->no_inherit = tag == NO_INHERIT || (flags->no_inherit && tag != INHERIT);
}

static int64_t delay_of(const char *value)
{
    gint64 delay_ms;
    if (!g_ascii_string_to_signed(value, 10, -1, INT_MAX, &delay_ms, NULL))
        fail("--delay: '%s' is neither -1 nor a whole number of milliseconds up to %d", value,
             INT_MAX);
    return delay_ms;
}

static void take_time_option(struct parsing *parsing, const struct option_spec *option,
                             const char *value)
{
    struct stat_flags *flags = parsing->flags;
    switch (option->tag) {
    case REPEAT:
        if (g_strcmp0(value, "0") == 0)
            fail("-r 0, which repeats for ever, is not supported\n"
                 "give a number from 1 to %d, or run pretally stat in a loop",
                 MOST_REPEATS);
        flags->repeats = (unsigned)option_number(option, value, 1, MOST_REPEATS);
        break;
    case PRE:
        flags->pre = value;
        break;
    case POST:
        flags->post = value;
        break;
    case INTERVAL:
        flags->interval_ms = option_number(option, value, 0, 86400000);
        break;
    case INTERVAL_COUNT:
        flags->interval_count = option_number(option, value, 0, INT_MAX);
        break;
    case TIMEOUT:
        flags->timeout_ms = option_number(option, value, 0, UINT_MAX);
        break;
    case DELAY:
        flags->delay_ms = delay_of(value);
        break;
    default:
        parsing->control = value;
    }
}

static void take_output_option(struct parsing *parsing, const struct option_spec *option,
                               const char *value)
{
    struct stat_flags *flags = parsing->flags;
    switch (option->tag) {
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
    case LOG_FD:
        flags->log_fd = (int)option_number(option, value, 0, INT_MAX);
        break;
    case VERBOSE:
        flags->style.is_verbose = true;
        break;
    default:
        parsing->wants_big_numbers = option->tag == BIG_NUMBERS;
        flags->style.has_plain_digits = option->tag == PLAIN_NUMBERS;
    }
}

static void take_option(const struct option_spec *option, const char *value, void *context)
{
    struct parsing *parsing = context;
    int tag = option->tag;
    if (tag == STAT_REFUSED_TAG)
        stat_refuse(option);
    if (value && !value[0] && tag != PRE && tag != POST)
        fail("--%s is empty; give it a value", option->name);
    if (tag <= CPU) {
        parsing->mode = MAX(parsing->mode, tag);
        parsing->cache_level = tag == CACHE ? value : parsing->cache_level;
    } else if (tag <= CPU_TYPE) {
        take_event_option(parsing->flags, tag, value);
    } else if (tag <= NO_INHERIT) {
        take_subject_option(parsing, tag, value);
    } else if (tag <= CONTROL) {
        take_time_option(parsing, option, value);
    } else if (tag <= PLAIN_NUMBERS) {
        take_output_option(parsing, option, value);
    }
}

static GArray *parse_ids(const char *list, char letter)
{
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(pid_t));
    g_auto(GStrv) words = g_strsplit(list, ",", -1);
    for (char **word = words; *word; word++) {
        guint64 number;
        /* Scripts that join ids often leave a comma at the end. */
        if (!g_strstrip(*word)[0] && word > words)
            continue;
        if (!g_ascii_string_to_unsigned(*word, 10, 1, INT_MAX, &number, NULL))
            fail("-%c: '%s' is not a list of ids, such as 4242,4250; `pgrep -d, NAME` gives one",
                 letter, list);
        pid_t id = (pid_t)number;
        g_array_append_val(ids, id);
    }
    return ids;
}

/* As in perf, -p overrides -t, and both override -a and -C. */
static void choose_subject(const struct parsing *parsing)
{
    struct stat_flags *flags = parsing->flags;
    flags->task_list = parsing->pids ? parsing->pids : parsing->tids;
    if (!flags->task_list) {
        flags->all_cpus |= !flags->command[0] && !flags->cpu_list;
        return;
    }
    char letter = parsing->pids ? 'p' : 't';
    flags->tasks = (struct tasks){parse_ids(flags->task_list, letter), !parsing->pids};
    if (parsing->pids && parsing->tids)
        notice("-p overrides -t");
    if (stat_flags_are_system_wide(flags))
        notice("-%c overrides -a and -C", letter);
    flags->all_cpus = false;
    flags->cpu_list = NULL;
}

static void check_output(const struct parsing *parsing)
{
    const struct stat_flags *flags = parsing->flags;
    if (flags->style.separator && flags->style.form != PERF_TEXT)
        fail("-x writes CSV and -j writes JSON; leave one out");
    if (flags->style.separator && parsing->wants_big_numbers)
        fail("-B groups digits, which would break the fields of -x; leave one out");
    if (flags->output && flags->log_fd)
        fail("-o and --log-fd both say where the counts go; leave one out");
    int mode = flags->log_fd ? fcntl(flags->log_fd, F_GETFL) : O_WRONLY;
    if (mode < 0 || (mode & O_ACCMODE) == O_RDONLY)
        fail("--log-fd: descriptor %d is not open for writing; open it first, as with %d>FILE",
             flags->log_fd, flags->log_fd);
}

/* The shim's counters are out of our reach. perf has no --per-thread for a command at all. */
static void check_shim_flags(const struct parsing *parsing)
{
    const struct stat_flags *flags = parsing->flags;
    const char *flag = flags->delay_ms         ? "-D"
                       : parsing->control      ? "--control"
                       : flags->no_inherit     ? "-i"
                       : flags->interval_count ? "--interval-count"
                                               : NULL;
    if (flag)
        fail("%s does not work on a command's threads, which are counted from inside\n"
             "start the command yourself, and use --per-thread -p PID",
             flag);
}

static void check_combinations(const struct parsing *parsing)
{
    const struct stat_flags *flags = parsing->flags;
    if (flags->command[0] &&
        g_strv_contains((const char *const[]){"record", "report", NULL}, flags->command[0]))
        fail("`perf stat %s` is not supported; for a program of that name, give its path\n"
             "`pretally run` keeps records, and `pretally report --format perf` prints them",
             flags->command[0]);
    check_output(parsing);
    if (parsing->mode == THREAD && flags->cpu_list)
        fail("counts are split by CPU or by thread, never both; leave out -C or --per-thread");
    if (flags->all_user && flags->all_kernel)
        fail("--all-user and --all-kernel exclude each other; with neither, both are counted");
    if (flags->interval_count && !flags->interval_ms)
        fail("--interval-count needs the length of an interval; add -I MS");
    if (stat_flags_take_shim(flags))
        check_shim_flags(parsing);
}

void stat_flags_parse(struct stat_flags *flags, char **argv)
{
    *flags = (struct stat_flags){.repeats = 1};
    struct parsing parsing = {.flags = flags};
    g_autofree struct option_spec *refused = stat_refused_options();
    struct usage_spec whole_usage = usage;
    whole_usage.options = (const struct option_spec *const[]){stat_options, refused, NULL};
    flags->command = options_parse(&whole_usage, argv, take_option, &parsing);
    flags->key = g_strjoin("=", mode_keys[parsing.mode],
                           parsing.mode == CACHE ? parsing.cache_level : NULL, NULL);
    choose_subject(&parsing);
    check_combinations(&parsing);
    if (flags->style.separator)
        flags->style.form = PERF_CSV;
    flags->style.runs = flags->repeats;
    flags->log_fd = flags->log_fd ? flags->log_fd : STDERR_FILENO;
    flags->control = stat_control_open(parsing.control);
}

bool stat_flags_share_stderr_with_a_parser(const struct stat_flags *flags)
{
    return !flags->output && flags->log_fd == STDERR_FILENO && flags->style.form != PERF_TEXT &&
           !flags->style.is_verbose;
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
