#include "collect/collector.h"

#include "collect/run_file.h"
#include "support/terminal.h"

#include <sys/wait.h>
#include <unistd.h>

static void show_progress(struct repetition repetition, unsigned turn, unsigned total)
{
    g_autofree char *activity =
        turn < repetition.warmups
            ? g_strdup_printf("warm-up %u of %u", turn + 1, repetition.warmups)
            : g_strdup_printf("repeat %u of %u", turn - repetition.warmups + 1, repetition.repeats);
    if (total > 1)
        progress_show(activity, turn, total);
}

static bool any_was_interrupted(const struct job *jobs, size_t count)
{
    for (const struct job *job = jobs; job < jobs + count; job++)
        if (job->outcome.interrupted_by)
            return true;
    return false;
}

static void run_each(struct job *jobs, size_t count, struct repetition repetition, unsigned turn)
{
    bool counted = turn >= repetition.warmups;
    unsigned repeat = counted && repetition.repeats ? turn - repetition.warmups + 1 : 0;
    for (size_t i = 0; i < count && !any_was_interrupted(jobs, count); i++) {
        /* Whichever starts first reads a little higher. */
        job_start(&jobs[turn % 2 ? count - 1 - i : i], counted, repeat);
        if (!repetition.together || i == count - 1)
            jobs_wait(jobs, count);
    }
}

/* One that we were asked to stop comes first. NULL if all ran to their end. */
static const struct outcome *find_cut_short(const struct job *jobs, size_t count)
{
    const struct outcome *found = NULL;
    for (const struct job *job = jobs; job < jobs + count; job++) {
        const struct outcome *outcome = &job->outcome;
        if (outcome->exec_failed)
            exit_like(outcome->status);
        if (outcome->interrupted_by ||
            (!found && (outcome->timed_out || WIFSIGNALED(outcome->status))))
            found = outcome;
    }
    return found;
}

static int run_all(struct job *jobs, size_t count, struct repetition repetition)
{
    unsigned total = repetition.warmups + MAX(repetition.repeats, 1);
    int status = 0;
    off_t input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    for (unsigned turn = 0; turn < total; turn++) {
        /* Otherwise only the first would have any input, and the others no work. */
        if (turn > 0 && input_start >= 0)
            lseek(STDIN_FILENO, input_start, SEEK_SET);
        bool counted = turn >= repetition.warmups;
        if (!counted || !repetition.goes_on)
            show_progress(repetition, turn, total);
        else if (!repetition.goes_on(turn - repetition.warmups, repetition.context))
            break;
        run_each(jobs, count, repetition, turn);
        progress_clear();
        const struct outcome *cut_short = find_cut_short(jobs, count);
        if (cut_short)
            return cut_short->status;
        for (size_t i = 0; counted && !status && i < count; i++)
            status = jobs[i].outcome.status;
    }
    return status;
}

int collect_jobs(struct job *jobs, size_t count, struct repetition repetition)
{
    for (struct job *job = jobs; job < jobs + count; job++)
        job_prepare(job);
    int status = run_all(jobs, count, repetition);
    child_restore_signals();
    for (struct job *job = jobs; job < jobs + count; job++)
        if (!job->without_shim && job->runs->len > 0)
            run_file_store(job);
    return status;
}
