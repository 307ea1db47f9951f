#include "compare/comparison.h"

#include "support/messages.h"

#include <math.h>

static int compare_changes(gconstpointer a, gconstpointer b)
{
    const struct change *left = a, *right = b;
    int order = COMPARE(left->verdict, right->verdict);
    return order ? order : COMPARE(fmax(right->fraction, -2), fmax(left->fraction, -2));
}

/* Functions are parts of one whole, so the amount matters and not the fraction. */
static int compare_sampled_changes(gconstpointer a, gconstpointer b)
{
    const struct change *left = a, *right = b;
    /* Hot code that BASE cannot have had belongs right after what is worse. */
    int order = COMPARE(left->verdict == VERDICT_NEW ? VERDICT_MISSING : left->verdict,
                        right->verdict == VERDICT_NEW ? VERDICT_MISSING : right->verdict);
    return order ? order
                 : COMPARE(fmax(right->new, 0) - fmax(right->base, 0),
                           fmax(left->new, 0) - fmax(left->base, 0));
}

static gboolean require_means(const struct table *table, const char *name, GError **error)
{
    return !table->repeats_differ ||
           refuse(error,
                  "%s holds runs that were repeated different numbers of times\n"
                  "record them with the same -r, or compare them one by one",
                  name);
}

struct comparison *comparison_build(const struct report *base, const struct report *new,
                                    const struct comparison_choices *choices, GError **error)
{
    if (!require_means(base->table, "BASE", error) || !require_means(new->table, "NEW", error))
        return NULL;
    enum method method = method_choose(base->table->dataset, new->table->dataset);
    GArray *gates = gates_choose(base, new, method, &choices->gates, error);
    if (!gates)
        return NULL;
    struct comparison *comparison = g_new(struct comparison, 1);
    *comparison = (struct comparison){
        base, new, method, gates, g_array_new(FALSE, FALSE, sizeof(struct change)), .passed = true};
    comparison_find_changes(comparison, choices);

    GArray *changes = comparison->changes;
    g_array_sort(changes, grouping_has_counts(base->table->grouping) ? compare_changes
                                                                     : compare_sampled_changes);
    for (guint i = 0; i < changes->len; i++) {
        enum verdict verdict = g_array_index(changes, struct change, i).verdict;
        comparison->counts[verdict]++;
        comparison->passed &= !verdict_fails(verdict);
    }
    comparison->shown_count = choices->top ? MIN(choices->top, changes->len) : changes->len;
    comparison->folds = !choices->top && !choices->lists_all;
    comparison->passed &= comparison_count_judged(comparison) > 0;
    comparison_add_notes(comparison, choices);
    return comparison;
}

void comparison_free(struct comparison *comparison)
{
    g_array_unref(comparison->gates);
    g_array_unref(comparison->changes);
    g_array_unref(comparison->notes);
    g_free(comparison->caution);
    g_clear_pointer(&comparison->whole, whole_free);
    g_clear_pointer(&comparison->own_sides, sides_free);
    g_free(comparison);
}

const struct gate *comparison_gate_of(const struct comparison *comparison,
                                      const struct change *change)
{
    const struct gate *gate = (const struct gate *)comparison->gates->data;
    while (gate->base->name != change->event)
        gate++;
    return gate;
}

void comparison_add_note_once(struct comparison *comparison, const char *kind, char *text)
{
    for (guint i = 0; i < comparison->notes->len; i++) {
        if (strcmp(g_array_index(comparison->notes, struct note, i).text, text) == 0) {
            g_free(text);
            return;
        }
    }
    comparison_add_note(comparison, kind, false, text);
}

size_t comparison_count_judged(const struct comparison *comparison)
{
    const size_t *counts = comparison->counts;
    return counts[VERDICT_WORSE] + counts[VERDICT_UNCERTAIN] + counts[VERDICT_SAME] +
           counts[VERDICT_BETTER];
}

size_t comparison_count_undecided(const struct comparison *comparison)
{
    /* Failures are listed first. The other events of such a row can add nothing to that. */
    g_autoptr(GHashTable) failed = g_hash_table_new(NULL, NULL);
    size_t count = 0;
    for (guint i = 0; i < comparison->changes->len; i++) {
        const struct change *change = &g_array_index(comparison->changes, struct change, i);
        gconstpointer row = comparison->base->table->field_count > 0 ? change->key : NULL;
        if (verdict_fails(change->verdict))
            g_hash_table_add(failed, (gpointer)row);
        count += change->is_undecided && !g_hash_table_contains(failed, row);
    }
    return count;
}

double comparison_geometric_mean(const struct comparison *comparison, const struct gate *gate)
{
    /* The one row of a total lacks what the whole commands have. */
    bool is_of_whole = comparison->whole && comparison->base->table->field_count == 0 &&
                       gate->base->kind == OF_CPU_TIME;
    double sum = 0, count = 0;
    for (guint i = 0; i < comparison->changes->len; i++) {
        const struct change *change = &g_array_index(comparison->changes, struct change, i);
        if (change->event == gate->base->name && !change->key == is_of_whole &&
            !isnan(change->low) && fmin(change->base, change->new) >= 1 &&
            fmax(change->base, change->new) >= tiny_change(gate->base)) {
            sum += log(change->new / change->base);
            count++;
        }
    }
    return count > 0 ? expm1(sum / count) : NAN;
}

int comparison_exit_status(const struct comparison *comparison)
{
    return comparison->passed ? 0 : EXIT_GAP;
}
