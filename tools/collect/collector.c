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

static int run_all(struct job *job, struct repetition repetition)
{
    unsigned total = repetition.warmups + MAX(repetition.repeats, 1);
    int status = 0;
    off_t input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    for (unsigned turn = 0; turn < total; turn++) {
        /* Otherwise only the first would have any input, and the others no work. */
        if (turn > 0 && input_start >= 0)
            lseek(STDIN_FILENO, input_start, SEEK_SET);
        bool counted = turn >= repetition.warmups;
        show_progress(repetition, turn, total);
        job_start(job, counted, counted && repetition.repeats ? turn - repetition.warmups + 1 : 0);
        jobs_wait(job, 1);
        progress_clear();
        const struct outcome *outcome = &job->outcome;
        if (outcome->exec_failed)
            exit_like(outcome->status);
        if (outcome->interrupted || WIFSIGNALED(outcome->status))
            return outcome->status;
        status = status || !counted ? status : outcome->status;
    }
    return status;
}

int collect(struct job *job, struct repetition repetition)
{
    job_prepare(job);
    int status = run_all(job, repetition);
    child_restore_signals();
    if (!job->without_shim && job->runs->len > 0)
        run_file_store(job);
    return status;
}
