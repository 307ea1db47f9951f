/* Every mode makes records, which go through the same table as `report`'s. */
#include "collect/collector.h"
#include "collect/outside/observer.h"
#include "collect/run_file.h"
#include "commands/command.h"
#include "core/machine/topology.h"
#include "machine/pmus.h"
#include "machine/preloadable.h"
#include "stat/stat_events.h"
#include "support/files/output.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

struct stat_run {
    struct stat_flags flags;
    struct grouping grouping;
    struct setup *setup;
    struct job job;
    FILE *output;
    bool has_told_notes;

    struct target_choice targets;
    FILE *records; /* in memory */
    long topology_size;
};

static bool has_any_count(const struct table *table)
{
    for (guint i = 0; i < table->events->len; i++)
        if (status_has_value(table->total.sums.cells[i].status))
            return true;
    return false;
}

/* perf's formats have no place for why a count is absent. A script that reads them from stderr is
 * spared all but the worst. An interval in which the command slept is no gap. */
static void tell_notes(struct stat_run *run, const struct report *report)
{
    bool is_parsed = run->output == stderr && run->flags.style.form != PERF_TEXT;
    for (guint i = 0; !run->has_told_notes && i < report->notes->len; i++) {
        const struct note *note = &g_array_index(report->notes, struct note, i);
        bool is_denial = g_str_has_prefix(note->text, record_status_names[STATUS_NOT_PERMITTED]);
        if (is_denial ? !is_parsed || !has_any_count(report->table)
                      : note->is_gap && strcmp(note->kind, "event") != 0)
            notice("%s", note->text);
    }
    run->has_told_notes = true;
}

/* In one piece, so that the command's own messages do not land inside a line. */
static void write_report(struct stat_run *run, const struct report *report)
{
    g_autofree char *text = NULL;
    size_t length;
    FILE *buffer = open_memstream(&text, &length);
    perf_write(buffer, report, &run->flags.style);
    fclose(buffer);
    if (fwrite(text, 1, length, run->output) != length || fflush(run->output) != 0)
        notice("cannot write the counts to %s: %s",
               run->flags.output ? run->flags.output : "stderr", g_strerror(errno));
}

static void print_records(struct stat_run *run, const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Dataset) dataset =
        dataset_read((const char *const[]){path, NULL}, run->grouping.needs, 0, &error);
    if (dataset && dataset->processes->len == 0)
        refuse(&error, "no process left a record; try `pretally doctor COMMAND`");
    g_autoptr(Report) report = error
                                   ? NULL
                                   : report_build(dataset, &run->grouping,
                                                  &(struct report_choices){.sort = "key"}, &error);
    if (!report) {
        notice("%s", error->message);
        return;
    }
    if (!run->job.is_running && run->job.runs->len > 0)
        run->flags.style.runs = run->job.runs->len - report->table->drops_cut_repeat;
    write_report(run, report);
    tell_notes(run, report);
}

static void print_observed(struct stat_run *run)
{
    fflush(run->records);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fileno(run->records));
    print_records(run, path);
    if (ftruncate(fileno(run->records), run->topology_size) == 0)
        fseek(run->records, 0, SEEK_END);
}

static void print_interval(uint64_t moment_us, void *context)
{
    struct stat_run *run = context;
    run->flags.style.moment_us = MAX(moment_us, 1);
    print_observed(run);
}

static void require_reachable(const struct event_plan *events, const struct target_choice *targets)
{
    g_autoptr(GHashTable) pmus = pmus_read("/sys");
    for (size_t i = 0; i < events->count; i++) {
        const struct pmu *pmu = pmus_find(pmus, &events->codes[i]);
        bool is_reached = false;
        for (size_t j = 0; !is_reached && j < targets->cpu_count; j++)
            is_reached = pmu_is_read_on(pmu, targets->cpus[j]);
        if (!is_reached)
            fail("%s is counted only on CPUs %s; add one of them to -C", events->codes[i].name,
                 pmu->cpumask);
    }
}

static void choose_targets(struct stat_run *run)
{
    static int cpus[TOPOLOGY_MOST_CPUS];
    enum split split = run->grouping.split;
    run->targets = (struct target_choice){split == SPLIT_THREAD                     ? TARGET_THREADS
                                          : stat_flags_are_system_wide(&run->flags) ? TARGET_CPUS
                                                                                    : TARGET_TREE,
                                          .cpus = cpus};
    if (run->targets.scope == TARGET_CPUS || split == SPLIT_CPU)
        run->targets.cpu_count = stat_flags_cpus(&run->flags, cpus);
    if (run->flags.cpu_list)
        require_reachable(&run->setup->plan, &run->targets);
    run->flags.style.hides_zeros = run->targets.scope == TARGET_THREADS;
}

static int repeat_command(struct stat_run *run)
{
    run->job.command = run->flags.command;
    return collect(&run->job, (struct repetition){.repeats = run->flags.repeats});
}

static int observe(struct stat_run *run)
{
    run->records = fdopen(memfd_create("records", MFD_CLOEXEC), "w");
    if (!run->records)
        fail("cannot keep the counts in memory: %s; check ulimit -n", g_strerror(errno));
    if (run->grouping.split == SPLIT_CPU)
        observer_write_topology(run->setup, &run->targets, run->records);
    run->topology_size = ftell(run->records);
    uint64_t interval_ms = run->flags.interval_ms;
    run->job = (struct job){run->setup, .without_shim = true};
    job_add_watcher(
        &run->job, observer_new(&(struct observer_plan){run->targets, interval_ms, run->records,
                                                        interval_ms ? print_interval : NULL, run}));
    int status = repeat_command(run);
    if (!interval_ms) {
        run_file_write_runs(&run->job, run->records);
        print_observed(run);
    }
    return status;
}

static char *temporary_folder;

static void remove_temporary_folder(void)
{
    g_autoptr(GDir) entries = g_dir_open(temporary_folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(temporary_folder, name, NULL);
        g_unlink(path);
    }
    g_rmdir(temporary_folder);
}

/* A thread can be counted from its start only from inside, so this takes the shim. */
static int record_threads(struct stat_run *run)
{
    g_autoptr(GError) error = NULL;
    temporary_folder = g_dir_make_tmp("pretally-stat-XXXXXX", &error);
    if (!temporary_folder)
        fail("%s\nset TMPDIR to a writable folder", error->message);
    atexit(remove_temporary_folder);
    g_autofree char *interval = g_strdup_printf("%ju", (uintmax_t)run->flags.interval_ms);
    struct setup_flags flags = run->flags.setup;
    flags.values[SETTING_DIR] = temporary_folder;
    flags.values[SETTING_SPLIT] = "thread";
    flags.values[SETTING_INTERVAL] = interval;
    flags.values[SETTING_SAMPLE] = "off";
    flags.values[SETTING_FOLLOW] = "on";
    flags.values[SETTING_INCLUDE] = flags.values[SETTING_EXCLUDE] = "";
    run->job.setup = setup_for_run(&flags);
    int status = repeat_command(run);
    print_records(run, temporary_folder);
    /* Ending of the command's signal runs no exit handler. */
    remove_temporary_folder();
    return status;
}

static FILE *open_output(const struct stat_flags *flags)
{
    if (!flags->output)
        return stderr;
    g_autoptr(GError) error = NULL;
    /* Here, "-" is a file's name like any other. */
    const char *path = strcmp(flags->output, "-") == 0 ? "./-" : flags->output;
    FILE *output = output_open(path, flags->append, &error);
    fail_on(error);
    time_t now = time(NULL);
    if (flags->style.form < PERF_JSON)
        fprintf(output, "# started on %s\n", ctime(&now));
    return output;
}

static char *subject_of(const struct stat_flags *flags)
{
    if (flags->all_cpus)
        return g_strdup("system wide");
    return flags->cpu_list ? g_strconcat("CPU(s) ", flags->cpu_list, NULL)
                           : g_strjoinv(" ", (char **)flags->command);
}

static void do_nothing(int signal_number)
{
    (void)signal_number;
}

static int run_stat(char **argv)
{
    static struct stat_run run;
    stat_flags_parse(&run.flags, argv);
    run.setup = stat_events_set_up(&run.flags);
    bool takes_shim = strcmp(run.flags.key, "thread") == 0 && !run.flags.all_cpus;
    g_autoptr(GError) error = NULL;
    grouping_parse(&run.grouping,
                   takes_shim && run.flags.interval_ms ? "interval,thread" : run.flags.key, &error);
    fail_on(error);
    if (!takes_shim)
        choose_targets(&run);
    g_autofree char *path = child_find_program(run.flags.command[0]);
    if (takes_shim && preload_obstacle_of(path) != PRELOAD_WORKS)
        fail("--per-thread counts from inside, and the shim cannot be loaded into %s\n"
             "leave out --per-thread, or see `pretally doctor %s`",
             path, run.flags.command[0]);
    run.flags.style.subject = subject_of(&run.flags);
    run.output = open_output(&run.flags);
    /* Whatever becomes of the output, we end as the command did. It inherits no handler. */
    if (signal(SIGPIPE, do_nothing) == SIG_IGN)
        signal(SIGPIPE, SIG_IGN);
    exit_like(takes_shim ? record_threads(&run) : observe(&run));
}

static const struct command stat_command = {"stat", "count a command, with perf stat's output", 50,
                                            run_stat};
REGISTER(command, stat_command);
