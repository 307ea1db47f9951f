#include "collect/outside/observer.h"

#include "collect/outside/own_usage.h"
#include "collect/outside/record_output.h"
#include "core/base/files.h"
#include "core/base/json_text.h"
#include "core/machine/topology.h"
#include "core/record/record_lines.h"

#include <sys/wait.h>
#include <unistd.h>

enum { LINE_SIZE = 128 * 1024 };

struct observer {
    struct watcher watcher;
    struct observer_plan plan;
    /* The rest is of one run of the command. */
    GArray *targets;
    struct record_output output;
    struct start_line start;
    char program[LINE_SIZE], variables[RECORD_MOST_VARIABLE_BYTES];
    uint64_t started_us; /* 0 while the clock is held */
    uint64_t read_us, intervals_written;
    struct zombie_usage zombie;
};

/* Its one record stands in a folder, among those of its children. */
static bool stands_in_for_shim(const struct observer *observer)
{
    return observer->plan.targets.scope == TARGET_PROCESS;
}

static struct target *target_at(const struct observer *observer, guint index)
{
    return &g_array_index(observer->targets, struct target, index);
}

static struct usage unknown_usage(void)
{
    struct usage usage;
    for (size_t i = 0; i < USAGE_FIELD_COUNT; i++)
        usage.fields[i] = RECORD_UNKNOWN;
    return usage;
}

static void describe_process(struct observer *observer, struct launch *launch, struct text *program)
{
    const struct setup *setup = launch->setup;
    line_add_program(program, &setup->machine, path_base_name(launch->path), launch->path,
                     launch->command, &setup->settings);
    struct text variables = text_over(observer->variables, sizeof observer->variables);
    line_add_variables(&variables, setup->environment, &setup->settings);
    struct start_line *start = &observer->start;
    start->owner.id = launch->handoff.id = machine_new_id();
    launch->handoff.counted_outside = (uint64_t)launch->pid;
    start->pid = launch->pid;
    start->ppid = getpid();
    start->origin = "outside";
    start->variables = variables.data;
    start->epoch_us = launch->handoff.epoch_us;
    start->usage = (struct usage){{[USAGE_PEAK_RSS_BYTES] = RECORD_UNKNOWN}};
    if (strcmp(settings_get(&setup->settings, SETTING_SPLIT), "thread") == 0)
        start->problem = "a command that is counted from outside has no threads' counts";
}

static void add_start(struct observer *observer, const struct target *target)
{
    observer->start.split = target->tid ? "thread" : target->set.cpus ? "cpu" : NULL;
    line_add_start(&observer->output.lines, &observer->start, &target->set);
}

static void begin_process_record(struct observer *observer, const struct launch *launch)
{
    const struct counter_set *set = &target_at(observer, 0)->set;
    observer->output =
        record_output_create(launch, path_base_name(launch->path), observer->start.owner.id);
    observer->start.date_us = (uint64_t)g_get_real_time();
    observer->start.time_us = (uint64_t)g_get_monotonic_time();
    add_start(observer, target_at(observer, 0));
    for (size_t i = 0; set->cpus && i < set->cpu_count; i++)
        topology_add_line(&observer->output.lines, launch->setup->machine.host, set->cpus[i],
                          "/sys");
    record_output_flush(&observer->output);
}

static void attach(struct watcher *watcher, struct launch *launch)
{
    struct observer *observer = (struct observer *)watcher;
    observer->targets = targets_open(&observer->plan.targets, launch);
    struct text program = text_over(observer->program, sizeof observer->program);
    observer->start = (struct start_line){.run = launch->handoff.run,
                                          .repeat = launch->handoff.repeat,
                                          .program = program.data,
                                          .variables = "{}",
                                          .usage = unknown_usage()};
    if (stands_in_for_shim(observer)) {
        describe_process(observer, launch, &program);
        begin_process_record(observer, launch);
        return;
    }
    text_add(&program, "\"exe\":\"stat\"");
    json_put_string(&program, "host", launch->setup->machine.host);
    json_put_number(&program, "interval_ms", observer->plan.interval_ms);
    observer->output = record_output_over(observer->plan.records);
    /* Each interval is a report of its own, and no mean. */
    if (observer->plan.after_interval)
        observer->start.repeat = 0;
}

void observer_restart_clock(struct watcher *watcher)
{
    struct observer *observer = (struct observer *)watcher;
    observer->started_us = observer->read_us = (uint64_t)g_get_monotonic_time();
    if (observer->plan.interval_ms)
        watcher->due_us = observer->started_us + observer->plan.interval_ms * 1000;
}

void observer_hold_clock(struct watcher *watcher)
{
    ((struct observer *)watcher)->started_us = 0;
    watcher->due_us = 0;
}

void observer_switch(struct watcher *watcher, const char *event, bool on)
{
    targets_switch(((struct observer *)watcher)->targets, event, on);
}

bool observer_is_done(const struct watcher *watcher)
{
    const struct observer *observer = (const struct observer *)watcher;
    uint64_t most = observer->plan.most_intervals;
    return most && observer->intervals_written == most;
}

static void start(struct watcher *watcher)
{
    struct observer *observer = (struct observer *)watcher;
    const struct target_choice *choice = &observer->plan.targets;
    observer->intervals_written = 0;
    observer_restart_clock(watcher);
    if (!targets_follow_command(choice) && !choice->waits_for_switch)
        observer_switch(watcher, NULL, true);
}

static void read_counters(struct observer *observer)
{
    targets_read(observer->targets);
    /* Only lengths of time are reported from these records, so one clock serves for both. */
    if (!stands_in_for_shim(observer))
        observer->start.date_us = observer->start.time_us = observer->read_us;
    observer->read_us = (uint64_t)g_get_monotonic_time();
    targets_read_names(observer->targets);
}

/* What the target counted between the last two readings. */
static void add_whole_record(struct observer *observer, struct target *target, struct usage usage)
{
    g_autofree struct counter *counters = target_take_counts(target);
    struct counter_set fresh = target->set;
    fresh.counters = counters;
    observer->start.owner.id = machine_new_id();
    add_start(observer, target);
    struct reading_line reading = {observer->start.owner, REASON_EXIT,
                                   observer->read_us,     -1,
                                   .usage = usage,        .with_idle_cpus = true};
    struct text *lines = &observer->output.lines;
    if (target->tid)
        line_add_thread_reading(lines, &reading, target->tid, target->name, &fresh);
    line_add_reading(lines, &reading, &fresh);
}

static void write_reading(struct observer *observer, struct reading_line reading)
{
    if (observer_is_done(&observer->watcher))
        return;
    observer->intervals_written++;
    reading.owner = observer->start.owner;
    reading.time_us = observer->read_us;
    for (guint i = 0; i < observer->targets->len; i++) {
        if (stands_in_for_shim(observer))
            line_add_reading(&observer->output.lines, &reading, &target_at(observer, i)->set);
        else
            add_whole_record(observer, target_at(observer, i), reading.usage);
        record_output_flush(&observer->output);
    }
    if (observer->plan.after_interval)
        observer->plan.after_interval(observer->read_us - observer->started_us,
                                      observer->plan.context);
}

void observer_cut_interval(struct watcher *watcher)
{
    struct observer *observer = (struct observer *)watcher;
    if (!observer->plan.interval_ms)
        return;
    read_counters(observer);
    write_reading(observer,
                  (struct reading_line){.reason = REASON_INTERVAL, .usage = unknown_usage()});
}

static void wake(struct watcher *watcher)
{
    const struct observer *observer = (struct observer *)watcher;
    observer_cut_interval(watcher);
    while (watcher->due_us <= (uint64_t)g_get_monotonic_time())
        watcher->due_us += observer->plan.interval_ms * 1000;
    if (observer_is_done(watcher))
        watcher->due_us = 0;
}

static void stop(struct watcher *watcher)
{
    struct observer *observer = (struct observer *)watcher;
    if (observer->started_us == 0)
        observer_restart_clock(watcher);
    read_counters(observer);
    if (stands_in_for_shim(observer))
        observer->zombie = zombie_usage_read(observer->start.pid);
}

static struct usage last_usage(const struct observer *observer, const struct rusage *tree)
{
    if (stands_in_for_shim(observer))
        return own_usage(&observer->zombie, tree);
    bool is_of_tree = observer->plan.targets.scope == TARGET_TREE && !observer->plan.after_interval;
    return is_of_tree ? usage_from_rusage(tree) : unknown_usage();
}

static void finish(struct watcher *watcher, const struct outcome *outcome)
{
    struct observer *observer = (struct observer *)watcher;
    bool killed = WIFSIGNALED(outcome->status);
    if (!outcome->exec_failed || stands_in_for_shim(observer))
        write_reading(observer,
                      (struct reading_line){.reason = killed ? REASON_SIGNAL : REASON_EXIT,
                                            .code = killed ? WTERMSIG(outcome->status)
                                                           : WEXITSTATUS(outcome->status),
                                            .usage = last_usage(observer, &outcome->usage)});
    record_output_close(&observer->output);
    g_array_unref(observer->targets);
}

struct watcher *observer_new(const struct observer_plan *plan)
{
    struct observer *observer = g_new0(struct observer, 1);
    observer->watcher = (struct watcher){attach, start, wake, stop, finish, .descriptor = -1};
    observer->plan = *plan;
    return &observer->watcher;
}

struct watcher *observer_of_process(const struct setup *setup)
{
    static int cpus[TOPOLOGY_MOST_CPUS];
    bool by_cpu = strcmp(settings_get(&setup->settings, SETTING_SPLIT), "cpu") == 0;
    return observer_new(&(struct observer_plan){
        {TARGET_PROCESS, cpus, .cpu_count = by_cpu ? topology_list_cpus(cpus, "/sys") : 0},
        .interval_ms = settings_number(&setup->settings, SETTING_INTERVAL)});
}

void observer_write_topology(const struct setup *setup, const struct target_choice *choice,
                             FILE *records)
{
    g_autofree int *online = g_new(int, TOPOLOGY_MOST_CPUS);
    size_t count = topology_list_cpus(online, "/sys");
    for (size_t i = 0, chosen = 0; i < count; i++) {
        TEXT_ON_STACK(line, LINE_SIZE);
        topology_add_line(&line, setup->machine.host, online[i], "/sys");
        bool is_chosen = chosen < choice->cpu_count && choice->cpus[chosen] == online[i];
        chosen += is_chosen;
        text_truncate(&line, line.length - strlen("}\n"));
        json_put_flag(&line, "left_out", !is_chosen);
        line_end(&line);
        fputs(line.data, records);
    }
}
