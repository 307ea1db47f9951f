#include "simulate/simulation_watcher.h"

#include "simulate/complaints.h"
#include "simulate/dump_queue.h"
#include "simulate/valgrind.h"
#include "simulate/workspace.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum { LOOK_EVERY_US = 250000, FIRST_PROGRESS_S = 10, MOST_BETWEEN_PROGRESS_S = 60 };

struct simulation_watcher {
    struct watcher watcher;
    const struct setup *setup;
    bool has_checked_folder;
    /* The rest is of one run of the command. */
    struct transcription transcription;
    struct dump_queue *queue;
    uint64_t started_us, next_progress_s;
};

static void attach(struct watcher *watcher, struct launch *launch)
{
    struct simulation_watcher *own = (struct simulation_watcher *)watcher;
    const struct setup *setup = own->setup;
    const struct simulation *simulation = &setup->simulation;
    TEXT_ON_STACK(workspace, 2 * SETTING_LONGEST_VALUE);
    simulation_add_workspace(&workspace, &setup->handoff, &setup->settings);
    g_auto(GStrv) command =
        valgrind_command(valgrind_require(), setup->handoff.simulated, simulation->has_stacks);
    g_autoptr(GError) error = NULL;
    if (!workspace_create(workspace.data, command, &error))
        fail("%s\nname a writable folder that can hold links with -o DIR", error->message);
    own->transcription = (struct transcription){
        g_strdup(workspace.data), setup->handoff.simulated, simulation->divided,
        simulation->has_stacks,
        .output = record_output_create(launch, "simulated", machine_new_id())};
    own->queue = dump_queue_new(&own->transcription);
    /* No counter is opened. */
    launch->handoff.plan = NULL;
    own->started_us = (uint64_t)g_get_monotonic_time();
    own->next_progress_s = FIRST_PROGRESS_S;
    watcher->due_us = own->started_us + LOOK_EVERY_US;
}

/* In whole lines: a bar would wipe out what the command has written on the same terminal. */
static void show_progress(struct simulation_watcher *own, uint64_t now_us)
{
    uint64_t seconds = (now_us - own->started_us) / G_USEC_PER_SEC;
    const char *subject = own->setup->simulation.subject;
    if (!subject || seconds < own->next_progress_s)
        return;
    own->next_progress_s = seconds + MIN(seconds, MOST_BETWEEN_PROGRESS_S);
    const struct transcription *done = &own->transcription;
    notice("simulating %s for %" PRIu64 ":%02" PRIu64 "; programs: %" PRIu64 "%s%s", subject,
           seconds / 60, seconds % 60, done->programs, done->test ? ", now in " : "",
           done->test ? done->test : "");
}

/* pytest searches the working directory for tests, but for hidden folders. The names that it meets
 * shift Python's heap, and with it every test's count and the moments of garbage collection. */
static void warn_of_searched_folder(const struct setup *setup)
{
    g_autofree char *here = realpath(".", NULL);
    g_autofree char *folder = realpath(settings_get(&setup->settings, SETTING_DIR), NULL);
    struct span rest = span_of(folder);
    if (!here || !folder || !span_skip(&rest, here) || (rest.length > 0 && rest.start[0] != '/') ||
        strstr(rest.start, "/."))
        return;
    notice("the records are in the folder that pytest searches, so its tests' counts will vary "
           "from run to run\n"
           "keep all records in a hidden folder, as with -o .pretally/NAME, or outside this one");
}

static void drain(struct simulation_watcher *own)
{
    dump_queue_drain(own->queue);
    if (own->transcription.has_pytest && !own->has_checked_folder) {
        own->has_checked_folder = true;
        warn_of_searched_folder(own->setup);
    }
}

static void wake(struct watcher *watcher)
{
    struct simulation_watcher *own = (struct simulation_watcher *)watcher;
    drain(own);
    uint64_t now_us = (uint64_t)g_get_monotonic_time();
    show_progress(own, now_us);
    watcher->due_us = now_us + LOOK_EVERY_US;
}

static void finish(struct watcher *watcher, const struct outcome *outcome)
{
    struct simulation_watcher *own = (struct simulation_watcher *)watcher;
    g_autofree char *workspace = own->transcription.workspace;
    drain(own);
    dump_queue_free(own->queue);
    g_free(own->transcription.test);
    /* An empty file would be taken for a record that was cut short. */
    if (ftello(own->transcription.output.stream) == 0 && !own->transcription.output.error)
        unlink(own->transcription.output.path);
    record_output_close(&own->transcription.output);
    complaints_show(workspace, outcome_failed(outcome));
    if (!workspace_remove(workspace))
        notice("some simulated processes are still running, and what they do from now on is not "
               "counted\nthey need %s; delete it when they have ended",
               workspace);
}

struct watcher *simulation_watcher_new(const struct setup *setup)
{
    struct simulation_watcher *own = g_new(struct simulation_watcher, 1);
    *own = (struct simulation_watcher){
        {.attach = attach, .wake = wake, .finish = finish, .descriptor = -1}, .setup = setup};
    return &own->watcher;
}
