#include "versus/warm_up.h"

#include "collect/collector.h"
#include "support/files/removal.h"
#include "support/messages.h"
#include "support/terminal.h"
#include "versus/pacer.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>

/* Holds the records of all the attempts. */
static char *scratch;

static void remove_scratch(void)
{
    if (scratch)
        remove_tree(scratch);
    g_clear_pointer(&scratch, g_free);
}

static void make_scratch(const char *folder)
{
    char *path = g_build_filename(folder, "warm-up.XXXXXX", NULL);
    /* Its mode is that of the records' folders, for a suite that changes its user. */
    if (!g_mkdtemp_full(path, 0777))
        fail("cannot write to %s: %s\nname a writable folder with -o DIR", folder,
             g_strerror(errno));
    scratch = path;
    atexit(remove_scratch);
}

struct attempt {
    struct job jobs[SIDE_COUNT];
    struct pacer *pacer; /* NULL unless the sides ran together */
};

static bool has_failed(const struct attempt *attempt, enum side_index side)
{
    return outcome_failed(&attempt->jobs[side].outcome);
}

static void require_started(const struct contest *contest, const struct attempt *attempt)
{
    for (enum side_index side = BASE; side < SIDE_COUNT; side++) {
        int status = attempt->jobs[side].outcome.status;
        if (status != W_EXITCODE(EXIT_NOT_FOUND, 0) && status != W_EXITCODE(EXIT_CANNOT_EXECUTE, 0))
            continue;
        g_autofree char *headline = g_strdup_printf("cannot run %s", side_title(side));
        side_log_show_failure(contest->logs[side], headline);
        fail("check the command; it is run with sh -c, in this folder");
    }
}

static void run_attempt(struct contest *contest, struct attempt *attempt, bool together)
{
    static unsigned attempts;
    g_autofree char *folder = g_strdup_printf("%s/%u", scratch, ++attempts);
    contest_prepare_jobs(contest, folder, attempt->jobs);
    attempt->pacer = together ? pacer_new(attempt->jobs, contest->cpu, NULL) : NULL;
    progress_show("warm-up", 0, 1);
    collect_jobs(attempt->jobs, SIDE_COUNT, (struct repetition){.together = together});
    for (enum side_index side = BASE; side < SIDE_COUNT; side++) {
        if (attempt->jobs[side].outcome.interrupted_by) {
            remove_scratch();
            exit_like(attempt->jobs[side].outcome.interrupted_by);
        }
    }
    require_started(contest, attempt);
}

/* A first run may fail for a reason that passes, so it takes a second failure to be sure. */
static void require_company_is_harmless(struct contest *contest, struct attempt *attempt,
                                        const struct attempt *alone)
{
    if (has_failed(attempt, BASE) <= has_failed(alone, BASE) &&
        has_failed(attempt, NEW) <= has_failed(alone, NEW))
        return;
    run_attempt(contest, attempt, true);
    for (enum side_index side = BASE; side < SIDE_COUNT; side++) {
        if (!has_failed(attempt, side) || has_failed(alone, side))
            continue;
        g_autofree char *headline = g_strdup_printf("%s passes alone, but fails beside %s",
                                                    side_title(side), side_title(other_side(side)));
        side_log_show_failure(contest->logs[side], headline);
        fail("the sides may share a file or a port, or need more than one CPU\n"
             "use --in-turns, which runs one after the other");
    }
}

/* Before any error that would name the scratch folder. */
static void require_records(const struct contest *contest, const struct attempt *attempt)
{
    for (enum side_index side = BASE; side < SIDE_COUNT; side++) {
        const char *const paths[] = {job_folder(&attempt->jobs[side]), NULL};
        g_autoptr(Dataset) dataset = dataset_read(paths, 0, 0, NULL);
        if (!dataset || dataset->processes->len == 0)
            fail("none of %s's programs was counted\n%s", side_title(side),
                 contest->include || contest->exclude
                     ? "check --include and --exclude, which take the programs' names"
                     : "check include and exclude in the config, or try `pretally doctor COMMAND`");
    }
}

static struct itinerary *learn_itinerary(const struct attempt *attempt)
{
    struct dataset *datasets[SIDE_COUNT];
    GArray *arrivals[SIDE_COUNT];
    for (enum side_index side = BASE; side < SIDE_COUNT; side++) {
        g_autoptr(GError) error = NULL;
        const char *const paths[] = {job_folder(&attempt->jobs[side]), NULL};
        datasets[side] = dataset_read(paths, NEEDS_ARGUMENTS, 0, &error);
        fail_on(error);
        arrivals[side] = pacer_arrivals(attempt->pacer, side);
    }
    struct itinerary *itinerary = itinerary_new(datasets, arrivals);
    for (enum side_index side = BASE; side < SIDE_COUNT; side++)
        dataset_free(datasets[side]);
    return itinerary;
}

/* Now, and not after the rounds have taken their hour. */
static void require_comparable(const struct contest *contest, const struct attempt *attempt)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Comparison) comparison = contest_compare(contest, attempt->jobs, false, &error);
    if (error)
        fail("%s%s", error->message,
             contest->request->events
                 ? "\n-e chooses among the events that are counted; PRETALLY_EVENTS adds to those"
                 : "");
}

struct warm_up warm_up_run(struct contest *contest)
{
    make_scratch(contest->folder);
    contest->is_warming_up = true;
    struct attempt attempt, alone;
    run_attempt(contest, &attempt, !contest->in_turns);
    if (attempt.pacer && (has_failed(&attempt, BASE) || has_failed(&attempt, NEW))) {
        run_attempt(contest, &alone, false);
        require_company_is_harmless(contest, &attempt, &alone);
    }
    require_records(contest, &attempt);
    struct warm_up warm_up = {attempt.pacer ? learn_itinerary(&attempt) : NULL, {0}};
    for (enum side_index side = BASE; side < SIDE_COUNT; side++) {
        g_autofree char *headline = g_strdup_printf("%s failed", side_title(side));
        warm_up.failed[side] = has_failed(&attempt, side);
        if (warm_up.failed[side])
            side_log_show_failure(contest->logs[side], headline);
    }
    contest->is_warming_up = false;
    /* A native run tells neither which events a simulation has, nor how long it takes. */
    if (contest->simulates)
        contest->limit.longest_us = 0;
    else
        require_comparable(contest, &attempt);
    remove_scratch();
    return warm_up;
}
