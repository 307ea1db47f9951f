#include "simulate/simulation_watcher.h"

#include "simulate/dump_queue.h"
#include "simulate/valgrind.h"
#include "simulate/workspace.h"

#include <inttypes.h>
#include <unistd.h>

enum { LOOK_EVERY_US = 250000, FIRST_PROGRESS_S = 10, MOST_BETWEEN_PROGRESS_S = 60 };

struct simulation_watcher {
    struct watcher watcher;
    const struct setup *setup;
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
        valgrind_command(valgrind_require(), setup->handoff.simulated, simulation->callers);
    g_autoptr(GError) error = NULL;
    if (!workspace_create(workspace.data, command, &error))
        fail("%s\nname a writable folder that can hold links with -o DIR", error->message);
    own->transcription = (struct transcription){
        g_strdup(workspace.data), setup->handoff.simulated, simulation->divided,
        simulation->callers, .output = record_output_create(launch, "simulated", machine_new_id())};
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

static void wake(struct watcher *watcher)
{
    struct simulation_watcher *own = (struct simulation_watcher *)watcher;
    dump_queue_drain(own->queue);
    uint64_t now_us = (uint64_t)g_get_monotonic_time();
    show_progress(own, now_us);
    watcher->due_us = now_us + LOOK_EVERY_US;
}

/* Valgrind also logs what does no harm, such as the host's caches and each fatal signal. */
static void show_complaints(const char *workspace)
{
    enum { MOST_SHOWN = 5 };
    g_autofree char *path = g_build_filename(workspace, WORKSPACE_LOG, NULL);
    g_autofree char *log = NULL;
    g_autoptr(GRegex) complaint = g_regex_new(
        "(?:unhandled|[Vv]algrind: |[Cc]allgrind: |Error|Can't |can not |FATAL|FAILED).*",
        G_REGEX_RAW, 0, NULL);
    g_autoptr(GHashTable) shown = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_file_get_contents(path, &log, NULL, NULL))
        return;
    g_regex_match(complaint, log, 0, &match);
    for (; g_match_info_matches(match) && g_hash_table_size(shown) < MOST_SHOWN;
         g_match_info_next(match, NULL)) {
        char *text = g_match_info_fetch(match, 0);
        if (g_hash_table_add(shown, text))
            notice("Valgrind said: %s", text);
    }
    if (g_hash_table_size(shown) > 0)
        notice("if Valgrind cannot run a program, leave that out with --exclude NAME");
}

static void finish(struct watcher *watcher, const struct outcome *outcome)
{
    struct simulation_watcher *own = (struct simulation_watcher *)watcher;
    g_autofree char *workspace = own->transcription.workspace;
    dump_queue_drain(own->queue);
    dump_queue_free(own->queue);
    g_free(own->transcription.test);
    /* An empty file would be taken for a record that was cut short. */
    if (ftello(own->transcription.output.stream) == 0 && !own->transcription.output.error)
        unlink(own->transcription.output.path);
    record_output_close(&own->transcription.output);
    if (outcome_failed(outcome))
        show_complaints(workspace);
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
