#include "launch/session.h"

#include "core/files.h"
#include "core/json_text.h"
#include "core/record_lines.h"
#include "launch/folder.h"
#include "launch/outside.h"
#include "launch/preloadable.h"
#include "launch/run_hook.h"
#include "support/messages.h"
#include "support/terminal.h"
#include "support/whole_file.h"

#include <inttypes.h>
#include <sys/wait.h>
#include <unistd.h>

struct session {
    struct setup *setup;
    const struct session_plan *plan;
    char *path;
    bool from_outside;
    GString *run_lines;
};

/* The kernel takes up to 20 ms for the first open of an event, and 60 for a tracepoint's last
 * close. They stay disabled, so they take no register from the command. */
static void hold_events_open(const struct setup *setup)
{
    static struct counter storage[G_N_ELEMENTS(setup->plan.codes)];
    struct counter_set held;
    counters_open(&held, storage, &setup->plan, &(struct counter_target){.scope = SCOPE_THREAD});
}

static struct child_outcome run_child(const struct session *session, bool counted)
{
    struct setup *setup = session->setup;
    bool from_outside = counted && session->from_outside;
    uint64_t id = from_outside ? machine_new_id() : 0;
    struct child child = child_prepare();
    if (child.pid == 0) {
        setup->handoff.id = id;
        setup->handoff.counted_outside = from_outside ? (uint64_t)getpid() : 0;
        child_exec_when_released(&child, session->path, session->plan->command,
                                 counted ? setup_environment(setup) : setup->environment);
    }
    if (from_outside)
        return outside_count(setup, &child, id, session->path, session->plan->command);
    child_release(&child);
    return child_wait(&child, NULL);
}

static void add_run_line(const struct session *session, const struct child_outcome *outcome)
{
    const struct setup *setup = session->setup;
    g_autofree char *buffer = g_malloc(SETTINGS_ARENA_SIZE);
    struct text line = text_over(buffer, SETTINGS_ARENA_SIZE);
    text_add(&line, "{\"type\":\"" LINE_RUN "\"");
    json_put_number(&line, "version", RECORD_VERSION);
    json_put_id(&line, "run", setup->handoff.run);
    json_put_number(&line, "repeat", setup->handoff.repeat);
    line_add_program(&line, &setup->machine, path_base_name(session->path), session->path,
                     session->plan->command, &setup->settings);
    json_put_string(&line, "metrics", settings_get(&setup->settings, SETTING_METRICS));
    if (WIFSIGNALED(outcome->status))
        json_put_number(&line, "signal", (uint64_t)WTERMSIG(outcome->status));
    else
        json_put_number(&line, "status", (uint64_t)WEXITSTATUS(outcome->status));
    json_put_number(&line, "date_us", setup->handoff.epoch_us);
    json_put_number(&line, "wall_us", outcome->wall_us);
    struct usage usage = usage_from_rusage(&outcome->usage);
    usage.fields[USAGE_PEAK_RSS_BYTES] = RECORD_UNKNOWN;
    line_add_usage(&line, &usage);
    line_end(&line);
    g_string_append(session->run_lines, line.data);
}

static void write_facts(const struct session *session)
{
    const struct setup *setup = session->setup;
    g_autofree char *path =
        g_strdup_printf("%s/run.%016" PRIx64 ".jsonl", settings_get(&setup->settings, SETTING_DIR),
                        setup->handoff.run);
    g_autoptr(GError) error = NULL;
    struct whole_file file;
    if (whole_file_open(&file, path, &error)) {
        fputs(session->run_lines->str, file.stream);
        for (size_t i = 0; i < REGISTRY_SIZE(run_hook); i++)
            if (REGISTRY_AT(run_hook, i)->add_facts)
                REGISTRY_AT(run_hook, i)->add_facts(setup, session->plan->command, file.stream);
        whole_file_finish(&file, &error);
    }
    if (error)
        notice("%s", error->message);
}

static int run_all(const struct session *session)
{
    const struct session_plan *plan = session->plan;
    struct handoff *handoff = &session->setup->handoff;
    unsigned total = plan->warmups + MAX(plan->repeats, 1);
    int status = 0;
    off_t input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    for (unsigned turn = 0; turn < total; turn++) {
        /* Otherwise only the first would have any input, and the others no work. */
        if (turn > 0 && input_start >= 0)
            lseek(STDIN_FILENO, input_start, SEEK_SET);
        bool counted = turn >= plan->warmups;
        g_autofree char *activity =
            counted ? g_strdup_printf("repeat %u of %u", turn - plan->warmups + 1, plan->repeats)
                    : g_strdup_printf("warm-up %u of %u", turn + 1, plan->warmups);
        if (total > 1)
            progress_show(activity, turn, total);
        handoff->repeat = counted && plan->repeats ? turn - plan->warmups + 1 : 0;
        handoff->epoch_us = (uint64_t)g_get_real_time();
        struct child_outcome outcome = run_child(session, counted);
        progress_clear();
        if (outcome.exec_failed)
            exit_like(outcome.status);
        if (counted)
            add_run_line(session, &outcome);
        if (counted && plan->after_repeat)
            plan->after_repeat(&outcome, plan->context);
        if (outcome.interrupted || WIFSIGNALED(outcome.status))
            return outcome.status;
        status = status || !counted ? status : outcome.status;
    }
    return status;
}

int session_run(struct setup *setup, const struct session_plan *plan)
{
    g_autofree char *path = child_find_program(plan->command[0]);
    g_autoptr(GString) run_lines = g_string_new(NULL);
    struct session session = {
        setup, plan, path,
        preload_obstacle_of(path) != PRELOAD_WORKS &&
            settings_admit(&setup->settings, path_base_name(path), setup->environment),
        run_lines};
    /* A hook may refuse the settings, and that must come before anything is moved or started. */
    g_strfreev(setup_variables(setup));
    folder_claim(settings_get(&setup->settings, SETTING_DIR), plan->append);
    setup->handoff.run = machine_new_id();
    hold_events_open(setup);
    int status = run_all(&session);
    child_restore_signals();
    if (run_lines->len > 0)
        write_facts(&session);
    return status;
}
