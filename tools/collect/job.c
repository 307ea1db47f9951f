#include "collect/job.h"

#include "collect/folder.h"
#include "collect/outside/observer.h"
#include "collect/run_hook.h"
#include "core/base/files.h"
#include "machine/preloadable.h"

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

static size_t watchers_at_work(const struct job *job)
{
    return job->is_counted ? job->watcher_count : 0;
}

static bool has_command(const struct job *job)
{
    return job->command[0] != NULL;
}

void job_add_watcher(struct job *job, struct watcher *watcher)
{
    g_assert(job->watcher_count < JOB_MOST_WATCHERS);
    job->watchers[job->watcher_count++] = watcher;
}

/* The kernel takes up to 20 ms for the first open of an event, and 60 for a tracepoint's last
 * close. They stay disabled, so they take no register from the command. */
static void hold_events_open(const struct setup *setup)
{
    static struct counter storage[G_N_ELEMENTS(setup->plan.codes)];
    struct counter_set held;
    counters_open(&held, storage, &setup->plan, &(struct counter_target){.scope = SCOPE_THREAD});
}

void job_prepare(struct job *job)
{
    struct setup *setup = job->setup;
    if (job->path)
        return;
    job->path = has_command(job) ? child_find_program(job->command[0]) : g_strdup("");
    job->runs = g_array_new(FALSE, FALSE, sizeof(struct job_run));
    setup->handoff.run = machine_new_id();
    if (job->without_shim)
        return;
    if (!setup->simulation.is_on && preload_obstacle_of(job->path) != PRELOAD_WORKS &&
        settings_admit(&setup->settings, path_base_name(job->path), setup->environment))
        job_add_watcher(job, observer_of_process(setup));
    for (size_t i = 0; i < REGISTRY_SIZE(run_hook); i++) {
        const struct run_hook *hook = REGISTRY_AT(run_hook, i);
        struct watcher *watcher = hook->new_watcher ? hook->new_watcher(setup) : NULL;
        if (watcher)
            job_add_watcher(job, watcher);
    }
    folder_claim(settings_get(&setup->settings, SETTING_DIR), job->versus   ? FOLDER_FOR_US_ALONE
                                                              : job->append ? FOLDER_TO_APPEND
                                                                            : FOLDER_FOR_ONE_RUN);
    hold_events_open(setup);
}

/* NULL if the command is started as it is. */
static char **wrapped_command(const struct job *job)
{
    char **wrapped = NULL;
    for (size_t i = 0; !wrapped && i < REGISTRY_SIZE(run_hook); i++)
        if (REGISTRY_AT(run_hook, i)->wrap_command)
            wrapped = REGISTRY_AT(run_hook, i)->wrap_command(job->setup, job->path, job->command);
    return wrapped;
}

G_NORETURN static void become_command(const struct job *job)
{
    struct setup *setup = job->setup;
    if (job->log)
        child_go_apart(fileno(job->log));
    child_await_release(&job->child, &setup->handoff, sizeof setup->handoff);
    char **wrapped = job->is_counted ? wrapped_command(job) : NULL;
    child_exec(&job->child, wrapped ? wrapped[0] : job->path, wrapped ? wrapped : job->command,
               job->without_shim ? environ
               : job->is_counted ? setup_environment(setup)
                                 : setup->environment);
}

static void prepare_child(struct job *job)
{
    job->child = child_prepare();
    if (job->child.pid == 0)
        become_command(job);
    job->child.is_apart = job->log != NULL;
}

void job_start(struct job *job, bool is_counted, unsigned repeat)
{
    struct setup *setup = job->setup;
    setup->handoff.repeat = repeat;
    setup->handoff.epoch_us = (uint64_t)g_get_real_time();
    job->is_counted = is_counted;
    job->is_running = true;
    job->is_stopped = false;
    job->outcome = (struct outcome){0};
    if (has_command(job))
        prepare_child(job);
    else
        child_hold_signals();
    struct launch launch = {setup,          job->path,      job->command,
                            job->child.pid, setup->handoff, job->together};
    for (size_t i = 0; i < watchers_at_work(job); i++)
        if (job->watchers[i]->attach)
            job->watchers[i]->attach(job->watchers[i], &launch);
    for (size_t i = 0; i < watchers_at_work(job); i++)
        if (job->watchers[i]->start)
            job->watchers[i]->start(job->watchers[i]);
    if (has_command(job))
        child_release(&job->child, &launch.handoff, sizeof launch.handoff);
    else
        job->child.started_us = (uint64_t)g_get_monotonic_time();
}

void job_stop(struct job *job)
{
    job->is_stopped = true;
    if (has_command(job))
        child_send_signal(&job->child, SIGTERM);
}

static bool has_ended(const struct job *job)
{
    return has_command(job) ? child_has_ended(&job->child)
                            : job->is_stopped || job->outcome.interrupted_by;
}

static void learn_outcome(struct job *job)
{
    struct outcome *outcome = &job->outcome;
    if (has_command(job))
        child_reap(&job->child, outcome);
    else
        outcome->status = W_EXITCODE(0, outcome->interrupted_by);
    if (job->is_stopped && !outcome->interrupted_by && outcome->status == W_EXITCODE(0, SIGTERM))
        outcome->status = 0;
}

static void finish(struct job *job)
{
    job->outcome.wall_us = (uint64_t)g_get_monotonic_time() - job->child.started_us;
    job->is_running = false;
    for (size_t i = 0; i < watchers_at_work(job); i++)
        if (job->watchers[i]->stop)
            job->watchers[i]->stop(job->watchers[i]);
    learn_outcome(job);
    for (size_t i = 0; i < watchers_at_work(job); i++)
        if (job->watchers[i]->finish)
            job->watchers[i]->finish(job->watchers[i], &job->outcome);
    const struct handoff *handoff = &job->setup->handoff;
    struct job_run run = {(unsigned)handoff->repeat, handoff->epoch_us, job->outcome};
    if (job->is_counted)
        g_array_append_val(job->runs, run);
}

/* Until a signal comes, or one of the watchers has work. */
static void serve(struct watcher *const *watchers, size_t count)
{
    struct pollfd polled[count + 1];
    uint64_t due_us = UINT64_MAX;
    for (size_t i = 0; i < count; i++) {
        polled[i] = (struct pollfd){watchers[i]->descriptor, POLLIN, 0};
        due_us = watchers[i]->due_us ? MIN(due_us, watchers[i]->due_us) : due_us;
    }
    polled[count] = (struct pollfd){child_signal_descriptor(), POLLIN, 0};
    gint64 left_us = MAX((gint64)due_us - g_get_monotonic_time(), 0);
    struct timespec timeout = {left_us / G_USEC_PER_SEC, left_us % G_USEC_PER_SEC * 1000};
    ppoll(polled, count + 1, due_us == UINT64_MAX ? NULL : &timeout, NULL);
    uint64_t now_us = (uint64_t)g_get_monotonic_time();
    for (size_t i = 0; i < count; i++)
        if (polled[i].revents || (watchers[i]->due_us && watchers[i]->due_us <= now_us))
            watchers[i]->wake(watchers[i]);
}

static void pass_signals(struct job *jobs, size_t count)
{
    for (struct taken_signal taken; (taken = child_take_signal()).number;) {
        for (struct job *job = jobs; job < jobs + count; job++) {
            if (!job->is_running)
                continue;
            if (has_command(job))
                child_pass_signal(&job->child, taken);
            if (has_command(job) ? taken.asks_to_stop : child_signal_would_end_us(taken.number))
                job->outcome.interrupted_by = taken.number;
        }
    }
}

void jobs_wait(struct job *jobs, size_t count)
{
    for (;;) {
        struct watcher *watchers[count * JOB_MOST_WATCHERS];
        size_t watcher_count = 0;
        bool any_runs = false;
        for (struct job *job = jobs; job < jobs + count; job++) {
            if (job->is_running && has_ended(job))
                finish(job);
            any_runs |= job->is_running;
            for (size_t i = 0; job->is_running && i < watchers_at_work(job); i++)
                watchers[watcher_count++] = job->watchers[i];
        }
        if (!any_runs)
            return;
        serve(watchers, watcher_count);
        pass_signals(jobs, count);
    }
}
