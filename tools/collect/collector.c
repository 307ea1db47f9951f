#include "collect/collector.h"

#include "collect/run_file.h"
#include "support/messages.h"
#include "support/terminal.h"

#include <poll.h>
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

/* Whether stdin is a pipe that is empty and has lost its writer. */
static bool input_has_ended(void)
{
    struct pollfd input = {STDIN_FILENO, .events = POLLIN};
    return poll(&input, 1, 0) == 1 && input.revents == POLLHUP;
}

/* Otherwise only the first run would have any input, and the others no work. Returns whether there
 * is some left. */
static bool rewind_input(off_t start)
{
    if (start >= 0)
        lseek(STDIN_FILENO, start, SEEK_SET);
    if (!input_has_ended())
        return true;
    notice("the pipe on stdin is used up, so the remaining runs get no input\n"
           "to give each the same, redirect it from a file, or put the pipe in sh -c '...'");
    return false;
}

/* Runs `script`, if there is one. Where the repeating must end, it returns false, and sets a
 * `status` that is still 0. */
static bool run_step(const struct job *beside, const char *script, const char *when, int *status)
{
    if (!script)
        return true;
    struct job step = {beside->setup, (char *[]){"sh", "-c", (char *)script, NULL},
                       .without_shim = true, .path = "/bin/sh"};
    job_start(&step, false, 0);
    jobs_wait(&step, 1);
    const struct outcome *outcome = &step.outcome;
    if (outcome->status != 0 && !outcome->interrupted_by)
        notice("the command to run %s has failed, so nothing more is run: %s", when, script);
    if (*status == 0)
        *status = outcome->status ? outcome->status : W_EXITCODE(0, outcome->interrupted_by);
    return outcome->status == 0 && !outcome->interrupted_by;
}

static int first_failure(const struct job *jobs, size_t count)
{
    for (const struct job *job = jobs; job < jobs + count; job++)
        if (job->outcome.status != 0)
            return job->outcome.status;
    return 0;
}

static int run_all(struct job *jobs, size_t count, struct repetition repetition)
{
    unsigned total = repetition.warmups + MAX(repetition.repeats, 1);
    int status = 0;
    off_t input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    bool has_input = !jobs->log && !input_has_ended();
    for (unsigned turn = 0; turn < total; turn++) {
        if (turn > 0 && has_input)
            has_input = rewind_input(input_start);
        bool counted = turn >= repetition.warmups;
        if (!counted || !repetition.goes_on)
            show_progress(repetition, turn, total);
        else if (!repetition.goes_on(turn - repetition.warmups, repetition.context))
            break;
        if (!run_step(jobs, repetition.before_each, "beforehand", &status))
            break;
        run_each(jobs, count, repetition, turn);
        progress_clear();
        const struct outcome *cut_short = find_cut_short(jobs, count);
        if (cut_short)
            return cut_short->status;
        int failure = first_failure(jobs, count);
        if (counted && !status)
            status = failure;
        if (!failure && !run_step(jobs, repetition.after_success, "afterwards", &status))
            break;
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
