#include "versus/rounds.h"

#include "collect/collector.h"
#include "collect/run_file.h"
#include "compare/statistics/paired.h"
#include "support/messages.h"
#include "support/terminal.h"
#include "versus/pacer.h"
#include "versus/warm_up.h"

#include <sys/wait.h>

struct referee {
    const struct contest *contest;
    struct job *jobs;
    unsigned stored;  /* the rounds that the runs' own files know of */
    size_t undecided; /* at the latest look */
};

static void look(struct referee *referee, unsigned done)
{
    for (enum side_index side = BASE; side < SIDE_COUNT; side++) {
        if (referee->stored == 0)
            run_file_store(&referee->jobs[side]);
        else
            run_file_extend(&referee->jobs[side], referee->stored);
    }
    referee->stored = done;
    g_autoptr(Comparison) comparison =
        contest_compare(referee->contest, referee->jobs, false, NULL);
    referee->undecided = comparison ? comparison_count_undecided(comparison) : 0;
}

static bool goes_on(unsigned done, void *context)
{
    struct referee *referee = context;
    unsigned asked = referee->contest->rounds;
    if (!asked && paired_looks_after(done)) {
        look(referee, done);
        if (referee->undecided == 0)
            return false;
    }
    unsigned total = asked ? asked : referee->undecided ? PAIRED_LAST_LOOK : PAIRED_FIRST_LOOK;
    g_autofree char *activity = asked ? g_strdup_printf("round %u of %u", done + 1, total)
                                : referee->undecided
                                    ? g_strdup_printf("round %u of at most %u, %zu undecided",
                                                      done + 1, total, referee->undecided)
                                    : g_strdup_printf("round %u of at least %u", done + 1, total);
    progress_show(activity, done, total);
    return true;
}

static void show_new_failures(const struct contest *contest, const struct job *job,
                              enum side_index side)
{
    unsigned failures = 0;
    for (guint i = 0; i < job->runs->len; i++)
        failures += outcome_failed(&g_array_index(job->runs, struct job_run, i).outcome);
    if (failures == 0)
        return;
    g_autofree char *headline =
        g_strdup_printf("%s failed in %u of %u rounds", side_title(side), failures, job->runs->len);
    side_log_show_failure(contest->logs[side], headline);
    if (!contest->in_turns && !WIFSIGNALED(job->outcome.status))
        notice("if the sides share a file or a port, use --in-turns");
}

void rounds_run(struct contest *contest, struct job jobs[SIDE_COUNT])
{
    contest_prepare_jobs(contest, contest->folder, jobs);
    struct warm_up warm_up = warm_up_run(contest);
    if (contest_shares_cpu(contest))
        pacer_new(jobs, contest->cpu, warm_up.itinerary);
    struct referee referee = {contest, .jobs = jobs};
    struct repetition repetition = {contest->rounds ? contest->rounds : PAIRED_LAST_LOOK,
                                    .together = !contest->in_turns, goes_on, &referee};
    if (contest->simulates)
        repetition = (struct repetition){contest->rounds, .together = !contest->in_turns};
    collect_jobs(jobs, SIDE_COUNT, repetition);
    for (enum side_index side = BASE; side < SIDE_COUNT; side++) {
        if (jobs[side].outcome.interrupted_by) {
            notice("stopped; `pretally compare %s/base %s/new` judges the rounds so far",
                   contest->folder, contest->folder);
            exit_like(jobs[side].outcome.interrupted_by);
        }
    }
    for (enum side_index side = BASE; side < SIDE_COUNT; side++)
        if (!warm_up.failed[side])
            show_new_failures(contest, &jobs[side], side);
}
