/* What must be said of a comparison in which a side was simulated. */
#include "compare/comparison.h"
#include "records/runs.h"

/* Smaller rises come from as little as a longer path. */
static const double NOTABLE_RISE = 0.0005;

bool comparison_is_simulated(const struct comparison *comparison)
{
    return comparison->base->table->is_simulated && comparison->new->table->is_simulated;
}

static void note_versions(struct comparison *comparison)
{
    g_autofree char *base = runs_list_valgrinds(comparison->base->table->dataset->runs);
    g_autofree char *new = runs_list_valgrinds(comparison->new->table->dataset->runs);
    if (base && new &&strcmp(base, new) != 0)
        comparison_add_note(
            comparison, "valgrind", true,
            g_strdup_printf("Valgrind's versions differ, and counts can differ with "
                            "them: BASE ran on %s, NEW on %s",
                            base, new));
}

static void note_passed_rises(struct comparison *comparison)
{
    size_t count = 0;
    double most = 0;
    for (guint i = 0; i < comparison->changes->len; i++) {
        const struct change *change = &g_array_index(comparison->changes, struct change, i);
        if (change->verdict == VERDICT_SAME && event_is_simulated(change->event) &&
            change->low > NOTABLE_RISE) {
            count++;
            most = MAX(most, change->fraction);
        }
    }
    if (count > 0)
        comparison_add_note(
            comparison, "exact", false,
            g_strdup_printf("%zu of the same rose by less than the threshold, %s %.2f%%; simulated "
                            "counts are exact, so --threshold %g%% can fail %s",
                            count, count == 1 ? "by" : "by up to", 100 * most, 100 * NOTABLE_RISE,
                            count == 1 ? "it" : "them"));
}

void comparison_add_simulated_notes(struct comparison *comparison)
{
    bool base = comparison->base->table->is_simulated, new = comparison->new->table->is_simulated;
    if (base != new) {
        comparison->flaw = base ? "only BASE was simulated" : "only NEW was simulated";
        comparison_add_note(comparison, "event", true,
                            g_strdup("simulated counts are never compared with real ones; record "
                                     "both sides with --simulate, or neither"));
    }
    note_versions(comparison);
    note_passed_rises(comparison);
}
