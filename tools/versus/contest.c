#include "versus/contest.h"

static struct setup *setup_of_side(const struct contest *contest, enum side_index side,
                                   const char *folder)
{
    struct setup_flags flags = {.config = contest->request->config};
    bool user_chose = setup_load(&flags, NULL)->settings.values[SETTING_SAMPLE] != NULL;
    flags.values[SETTING_DIR] = (char *)folder;
    flags.values[SETTING_SAMPLE] = user_chose ? NULL : "on";
    flags.values[SETTING_STACKS] = contest->stacks ? "on" : NULL;
    /* A reading in the middle of a wait would give a part of it to the test. */
    flags.values[SETTING_INTERVAL] = "0";
    flags.values[SETTING_INCLUDE] = contest->include;
    flags.values[SETTING_EXCLUDE] = contest->exclude;
    if (contest->simulates && contest->is_warming_up) {
        flags.values[SETTING_EVENTS] = "task-clock";
        flags.values[SETTING_SAMPLE] = flags.values[SETTING_STACKS] = "off";
    } else if (contest->simulates) {
        flags.values[SETTING_EVENTS] = (char *)contest->request->events;
        flags.simulation = (struct simulation){true, .subject = side_title(side)};
    }
    return setup_for_run(&flags);
}

void contest_prepare_jobs(struct contest *contest, const char *folder, struct job jobs[SIDE_COUNT])
{
    uint64_t id = machine_new_id();
    for (enum side_index side = BASE; side < SIDE_COUNT; side++) {
        g_autofree char *records = g_build_filename(folder, side_folder_name(side), NULL);
        const char *const words[] = {"sh", "-c", contest->commands[side], NULL};
        jobs[side] = (struct job){setup_of_side(contest, side, records), g_strdupv((char **)words),
                                  .versus = id, .together = contest_shares_cpu(contest)};
        job_prepare(&jobs[side]);
        if (!contest->logs[side]) {
            g_autofree char *path = g_build_filename(records, "output.log", NULL);
            contest->logs[side] = side_log_open(path);
        }
        side_log_watch(contest->logs[side], &jobs[side]);
        time_limit_watch(&contest->limit, &jobs[side]);
    }
}

struct comparison *contest_compare(const struct contest *contest, const struct job jobs[SIDE_COUNT],
                                   bool with_causes, GError **error)
{
    struct compare_request request = *contest->request;
    request.skips_causes = !with_causes;
    return compare_paths(&request, job_folder(&jobs[BASE]), job_folder(&jobs[NEW]), error);
}
