/* What must be said of a comparison whose rounds `versus` ran. */
#include "compare/comparison.h"
#include "records/runs.h"

#include <signal.h>

/* Of the tests that both sides have, the share that is expected to start together. */
static const double USUAL_MET_SHARE = 0.8;

/* With fewer, even a fourfold time can stay uncertain. */
enum { LEAST_TELLING_ROUNDS = 4 };

struct endings {
    unsigned rounds, failed, cut_short; /* without one that the user interrupted */
    unsigned crashes;                   /* the most in one round */
};

static bool has_crashed(const struct program *program)
{
    int signal = program->end && program->end->reason == REASON_SIGNAL ? program->end->code : 0;
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
           signal == SIGABRT || signal == SIGTRAP;
}

static unsigned crashes_in(const struct dataset *dataset, const struct run *run)
{
    unsigned crashes = 0;
    for (guint i = 0; i < dataset->programs->len; i++) {
        const struct program *program = dataset->programs->pdata[i];
        crashes += program->traits->repeat == run->repeat && has_crashed(program);
    }
    return crashes;
}

static struct endings endings_of(const struct dataset *dataset)
{
    struct endings endings = {0};
    for (guint i = 0; i < dataset->runs->len; i++) {
        const struct run *run = run_at(dataset, i);
        if (run->interrupted)
            continue;
        unsigned crashes = crashes_in(dataset, run);
        endings.rounds++;
        endings.failed += run_failed(run);
        endings.cut_short += run_was_cut_short(run);
        endings.crashes = MAX(endings.crashes, crashes);
    }
    return endings;
}

static bool mostly_fails(struct endings endings)
{
    return 2 * endings.failed > endings.rounds;
}

/* Nobody sees the commands' own statuses, and a side that stops early looks cheap. */
static const char *find_flaw(struct endings base, struct endings new, bool has_tests)
{
    if (base.rounds == 0 || new.rounds == 0)
        return "no round was finished";
    if (new.cut_short)
        return "NEW hung or was killed";
    if (base.cut_short)
        return "BASE hung or was killed";
    /* A test that expects a crash lets its command pass. */
    if (new.failed &&new.crashes > base.crashes)
        return "a process crashes in NEW";
    if (mostly_fails(new) && !mostly_fails(base))
        return "NEW's command fails";
    if (mostly_fails(new) && !has_tests)
        return "both commands fail";
    return NULL;
}

static void note_meetings(struct comparison *comparison, const struct dataset *dataset)
{
    double shared = 0, met = 0;
    for (guint i = 0; i < dataset->runs->len; i++) {
        shared += (double)run_at(dataset, i)->tests_shared;
        met += (double)run_at(dataset, i)->tests_met;
    }
    if (met < USUAL_MET_SHARE * shared)
        comparison_add_note(
            comparison, "out_of_step", true,
            g_strdup_printf("only %.0f%% of the tests started beside their twins, which makes "
                            "them noisier; run them one at a time, in the same order on both sides",
                            100 * met / shared));
}

void comparison_add_paired_notes(struct comparison *comparison)
{
    const struct dataset *base = comparison->base->table->dataset;
    struct endings after = endings_of(comparison->new->table->dataset);
    bool is_whole = comparison->base->table->field_count == 0;
    const char *flaw = find_flaw(endings_of(base), after, !is_whole);
    comparison->flaw = flaw ? flaw : comparison->flaw;
    if (!flaw && after.failed && !comparison->caution)
        comparison->caution =
            g_strdup_printf("NEW's command failed in %u of %u rounds", after.failed, after.rounds);
    if (after.rounds < LEAST_TELLING_ROUNDS && comparison->counts[VERDICT_UNCERTAIN] > 0 &&
        !comparison->caution)
        comparison->caution = g_strdup("so few rounds may not confirm even a large rise");
    if (is_whole)
        comparison_add_note(comparison, "whole", false,
                            g_strdup("the commands are compared as wholes, and not test by test"));
    if (!run_at(base, 0)->together)
        return;
    note_meetings(comparison, base);
    comparison_add_note(comparison, "shared_cpu", false,
                        g_strdup("the sides shared one CPU and its caches, so the times are not "
                                 "those of a lone run, and lost parallelism does not show; "
                                 "--in-turns shows it in wall_ns"));
}
