/* What must be said of a comparison whose rounds `versus` ran. */
#include "compare/comparison.h"
#include "records/runs.h"

/* Of the tests that both sides have, the share that is expected to start together. */
static const double USUAL_MET_SHARE = 0.8;

struct endings {
    unsigned failed, cut_short;
};

static struct endings endings_of(const struct dataset *dataset)
{
    struct endings endings = {0};
    for (guint i = 0; i < dataset->runs->len; i++) {
        const struct run *run = run_at(dataset, i);
        endings.failed += run_failed(run);
        endings.cut_short += run_was_cut_short(run) && !run->interrupted;
    }
    return endings;
}

/* Nobody sees the commands' own statuses, and a side that stops early looks cheap. */
static const char *find_flaw(const struct dataset *base, const struct dataset *new)
{
    struct endings before = endings_of(base), after = endings_of(new);
    if (after.cut_short)
        return "NEW hung or was killed";
    if (before.cut_short)
        return "BASE hung or was killed";
    if (2 * after.failed > new->runs->len && 2 * before.failed <= base->runs->len)
        return "NEW's command fails";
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
    const char *flaw = find_flaw(base, comparison->new->table->dataset);
    comparison->flaw = flaw ? flaw : comparison->flaw;
    if (!run_at(base, 0)->together)
        return;
    note_meetings(comparison, base);
    comparison_add_note(comparison, "shared_cpu", false,
                        g_strdup("the sides shared one CPU and its caches, so the times are not "
                                 "those of a lone run, and lost parallelism does not show; "
                                 "--in-turns shows it in wall_ns"));
}
