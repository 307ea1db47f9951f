/* Every mode makes records, which go through the same table as `report`'s. */
#include "collect/collector.h"
#include "collect/outside/observer.h"
#include "collect/run_file.h"
#include "commands/command.h"
#include "machine/preloadable.h"
#include "stat/stat_events.h"
#include "stat/stat_schedule.h"
#include "stat/stat_targets.h"
#include "support/files/output.h"
#include "support/files/removal.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* A reading is late once its interval has lasted a tenth too long. */
enum { LATE_US_PER_MS = 1100 };

struct stat_run {
    struct stat_flags flags;
    struct grouping grouping;
    struct setup *setup;
    struct job job;
    FILE *output;
    const char *output_name;
    bool has_told_notes;

    struct target_choice targets;
    struct watcher *observer;
    FILE *records; /* in memory */
    long topology_size;
    bool was_late; /* the last interval's reading */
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
    bool is_parsed = stat_flags_share_stderr_with_a_parser(&run->flags);
    bool explains_events = run->flags.style.is_verbose && stat_events_count_any(&run->flags);
    for (guint i = 0; !run->has_told_notes && i < report->notes->len; i++) {
        const struct note *note = &g_array_index(report->notes, struct note, i);
        bool is_denial = g_str_has_prefix(note->text, record_status_names[STATUS_NOT_PERMITTED]);
        bool is_of_event = strcmp(note->kind, "event") == 0;
        if (is_denial     ? !is_parsed || !has_any_count(report->table)
            : is_of_event ? explains_events
                          : note->is_gap)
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
    if (fwrite(text, 1, length, run->output) == length && fflush(run->output) == 0)
        return;
    notice("cannot write the counts to %s: %s", run->output_name, g_strerror(errno));
    /* With no command to wait for, we would go on for ever, as behind `| head`. */
    if (!run->flags.command[0])
        exit(EXIT_BAD_INPUT);
}

static void print_records(struct stat_run *run, const char *path)
{
    /* --pre has failed, and that has been said. */
    if (!run->job.is_running && run->job.runs->len == 0 && run->flags.style.moment_us == 0)
        return;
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
    struct perf_style *style = &run->flags.style;
    /* Each repeat starts the clock again. */
    uint64_t length_us = moment_us - (moment_us > style->moment_us ? style->moment_us : 0);
    bool is_late = length_us > run->flags.interval_ms * LATE_US_PER_MS;
    style->length_us = is_late || run->was_late ? length_us : 0;
    style->moment_us = MAX(moment_us, 1);
    run->was_late = is_late;
    print_observed(run);
    if (!run->flags.command[0] && observer_is_done(run->observer))
        job_stop(&run->job);
}

static int repeat_command(struct stat_run *run)
{
    run->job.command = run->flags.command;
    stat_schedule_add(&run->job, run->observer, &run->flags);
    return collect(&run->job, (struct repetition){run->flags.repeats, .before_each = run->flags.pre,
                                                  .after_success = run->flags.post});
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
    run->observer = observer_new(&(struct observer_plan){run->targets, interval_ms, run->records,
                                                         interval_ms ? print_interval : NULL, run,
                                                         run->flags.interval_count});
    job_add_watcher(&run->job, run->observer);
    int status = repeat_command(run);
    if (interval_ms)
        return status;
    /* A signal cuts nothing short where it is the only way to end. */
    if (run->flags.command[0] || run->flags.repeats > 1)
        run_file_write_runs(&run->job, run->records);
    print_observed(run);
    return status;
}

static char *temporary_folder;

static void remove_temporary_folder(void)
{
    remove_tree(temporary_folder);
}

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
    flags.values[SETTING_SAMPLE] = flags.values[SETTING_STACKS] = "off";
    flags.values[SETTING_FOLLOW] = "on";
    flags.values[SETTING_INCLUDE] = flags.values[SETTING_EXCLUDE] = "";
    run->job.setup = stat_events_set_up_again(&run->flags, &flags);
    int status = repeat_command(run);
    print_records(run, temporary_folder);
    /* Ending of the command's signal runs no exit handler. */
    remove_temporary_folder();
    return status;
}

static void open_output(struct stat_run *run)
{
    const struct stat_flags *flags = &run->flags;
    run->output = stderr;
    run->output_name = "stderr";
    if (!flags->output && flags->log_fd == STDERR_FILENO)
        return;
    g_autoptr(GError) error = NULL;
    run->output_name =
        flags->output ? flags->output : g_strdup_printf("/proc/self/fd/%d", flags->log_fd);
    run->output = output_open(run->output_name, flags->append, &error);
    fail_on(error);
    time_t now = time(NULL);
    if (flags->output && flags->style.form < PERF_JSON)
        fprintf(run->output, "# started on %s\n", ctime(&now));
}

static void require_runnable(const struct stat_flags *flags)
{
    g_autofree char *path = child_find_program(flags->command[0]);
    if (stat_flags_take_shim(flags) && preload_obstacle_of(path) != PRELOAD_WORKS)
        fail("--per-thread counts from inside, and the shim cannot be loaded into %s\n"
             "start it yourself and use -p PID, or see `pretally doctor %s`",
             path, flags->command[0]);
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
    bool takes_shim = stat_flags_take_shim(&run.flags);
    g_autoptr(GError) error = NULL;
    grouping_parse(&run.grouping,
                   takes_shim && run.flags.interval_ms ? "interval,thread" : run.flags.key, &error);
    fail_on(error);
    if (!takes_shim)
        run.targets = stat_targets_choose(&run.flags, &run.setup->plan, run.grouping.split);
    stat_targets_describe(&run.flags);
    if (run.flags.command[0])
        require_runnable(&run.flags);
    open_output(&run);
    /* Whatever becomes of the output, we end as the command did. It inherits no handler. */
    if (signal(SIGPIPE, do_nothing) == SIG_IGN)
        signal(SIGPIPE, SIG_IGN);
    /* SIGINT is then the usual way to end, so one that comes early or twice must lose nothing. */
    if (!run.flags.command[0]) {
        child_hold_signals();
        signal(SIGINT, do_nothing);
    }
    exit_like(takes_shim ? record_threads(&run) : observe(&run));
}

static const struct command stat_command = {"stat", "count a command, with perf stat's output", 50,
                                            run_stat};
REGISTER(command, stat_command);
