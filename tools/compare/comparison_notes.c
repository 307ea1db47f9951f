/* What could make a comparison misleading. */
#include "compare/comparison.h"
#include "records/runs.h"
#include "support/messages.h"
#include "table/keys/test_key.h"

#include <math.h>

/* Of a total time, from one run a side: as a fraction, and as a number of tiny changes. */
static const double LARGE_CPU_RISE = 0.5, LARGE_WALL_RISE = 1, LEAST_TINY_CHANGES = 10;
static const double NOTABLE_SLOWDOWN = 0.15;

static char *cpu_models_of(const struct report *report)
{
    const GPtrArray *programs = report->table->dataset->programs;
    g_autoptr(GList) models = NULL;
    for (guint i = 0; i < programs->len; i++) {
        const char *model = ((const struct program *)programs->pdata[i])->traits->cpu_model;
        if (model && !g_list_find(models, model))
            models = g_list_insert_sorted(models, (gpointer)model, (GCompareFunc)strcmp);
    }
    GString *all = g_string_new(NULL);
    for (const GList *model = models; model; model = model->next)
        g_string_append_printf(all, "%s%s", model->prev ? " and " : "", (char *)model->data);
    return g_string_free(all, FALSE);
}

static void note_cpu_models(struct comparison *comparison)
{
    g_autofree char *base = cpu_models_of(comparison->base);
    g_autofree char *new = cpu_models_of(comparison->new);
    bool matters = !comparison_is_simulated(comparison);
    if (base[0] && new[0] && strcmp(base, new) != 0)
        comparison_add_note(
            comparison, "cpu_model", matters,
            g_strdup_printf("the CPU models differ, %s: BASE ran on %s, NEW on %s",
                            matters ? "and counts differ with them"
                                    : "which changes simulated counts only if one lacks an "
                                      "extension such as AVX2",
                            base, new));
}

static bool command_failed(const struct report *report)
{
    const struct dataset *dataset = report->table->dataset;
    for (guint i = 0; i < dataset->runs->len; i++)
        if (run_failed(run_at(dataset, i)))
            return true;
    return false;
}

/* Returns whether some of its records cannot be read. */
static bool note_side(struct comparison *comparison, const struct report *report, const char *name)
{
    if (command_failed(report))
        comparison_add_note(
            comparison, "status", true,
            g_strdup_printf("%s: the command failed, so it may have done less work", name));
    bool damaged = false;
    for (guint i = 0; i < report->notes->len; i++) {
        const struct note *note = &g_array_index(report->notes, struct note, i);
        damaged |= strcmp(note->kind, "damage") == 0;
        if (note->is_gap || strcmp(note->kind, "test") == 0 || strcmp(note->kind, "runs") == 0)
            comparison_add_note(comparison, note->kind, true,
                                g_strdup_printf("%s: %s", name, note->text));
    }
    return damaged;
}

static guint count_runs(const struct dataset *dataset)
{
    g_autoptr(GHashTable) runs = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < dataset->programs->len; i++) {
        const struct program *program = dataset->programs->pdata[i];
        if (program->run)
            g_hash_table_add(runs, GSIZE_TO_POINTER(program->run));
    }
    return g_hash_table_size(runs);
}

static double processes_in_repeat(const struct table *table)
{
    return (double)table->total.sums.processes / (double)table->repeat_count;
}

/* Returns whether BASE seems to hold its work twice, which would hide any regression. */
static bool note_runs(struct comparison *comparison)
{
    const struct table *base = comparison->base->table, *new = comparison->new->table;
    guint base_runs = count_runs(base->dataset), new_runs = count_runs(new->dataset);
    if (base_runs == new_runs || !base_runs || !new_runs)
        return false;
    comparison_add_note(
        comparison, "runs", true,
        g_strdup_printf("BASE is the sum of %u command%s and NEW of %u; record each side into "
                        "an empty folder, and repeat with run -r",
                        base_runs, base_runs == 1 ? "" : "s", new_runs));
    return base_runs >= 2 * new_runs && processes_in_repeat(base) > 1.5 * processes_in_repeat(new);
}

static void note_privilege(struct comparison *comparison, const struct gate *gate)
{
    const char *name = gate->base->name;
    g_autofree char *other = g_str_has_suffix(name, ":u") ? g_strndup(name, strlen(name) - 2)
                                                          : g_strconcat(name, ":u", NULL);
    if (gate->new == NULL && table_find_event(comparison->new->table, other) >= 0)
        comparison_add_note(
            comparison, "event", true,
            g_strdup_printf("BASE has %s and NEW has %s: only one could count the kernel's "
                            "work; ask for :u on both sides",
                            name, other));
}

static bool needs_repeats(const struct comparison *comparison, const struct gate *gate)
{
    const struct table *base = comparison->base->table;
    return base->repeat_count == 1 && comparison->new->table->repeat_count == 1 &&
           gate->base->kind != OF_SAMPLES &&usual_deviation(gate->base, base, &base->total) == 0;
}

static const char *way_to_repeat(const struct comparison *comparison)
{
    return comparison->method == METHOD_PAIRED ? "it takes more rounds" : "record with run -r 5";
}

static void note_unjudged(struct comparison *comparison)
{
    g_autoptr(GString) single = g_string_new(NULL);
    g_autoptr(GString) noisy = g_string_new(NULL);
    for (guint i = 0; i < comparison->gates->len; i++) {
        const struct gate *gate = &g_array_index(comparison->gates, struct gate, i);
        note_privilege(comparison, gate);
        if (!gate->new || (gate->is_judged && !needs_repeats(comparison, gate)))
            continue;
        GString *list = needs_repeats(comparison, gate) ? single : noisy;
        g_string_append_printf(list, "%s%s", list->len ? ", " : "", gate->base->name);
        double ratio = measure_value(gate->new, &comparison->new->table->total.sums) /
                       measure_value(gate->base, &comparison->base->table->total.sums);
        if (isfinite(ratio))
            g_string_append_printf(list, " (%+.1f%% in all)", 100 * (ratio - 1));
    }
    if (single->len)
        comparison_add_note(comparison, "not_judged", false,
                            g_strdup_printf("cannot be judged from one run a side: %s; %s",
                                            single->str, way_to_repeat(comparison)));
    if (noisy->len)
        comparison_add_note(
            comparison, "not_judged", false,
            g_strdup_printf("noisier, and judged only if named with -e: %s", noisy->str));
}

static double total_of(const struct report *report, const char *name)
{
    const struct measure *measure = measures_find(report->measures, name);
    return measure ? measure_value(measure, &report->table->total.sums) : NAN;
}

static void note_large_rise(struct comparison *comparison, const char *name, double large)
{
    const struct measure *measure = measures_find(comparison->base->measures, name);
    double base = total_of(comparison->base, name), rise = total_of(comparison->new, name) - base;
    if (comparison->caution || !(base > 0 && rise > large * base) ||
        rise <= LEAST_TINY_CHANGES * tiny_change(measure))
        return;
    comparison->caution = g_strdup_printf("%s rose by %.0f%% in all, which one run cannot judge",
                                          measure->title, 100 * rise / base);
    comparison_add_note(comparison, "unjudged_rise", true,
                        g_strdup_printf("%s; %s", comparison->caution, way_to_repeat(comparison)));
}

static void note_single_runs(struct comparison *comparison)
{
    if (comparison->base->table->repeat_count > 1 || comparison->new->table->repeat_count > 1)
        return;
    bool has_usage = !isnan(total_of(comparison->base, "cpu_ns"));
    note_large_rise(comparison, has_usage ? "cpu_ns" : "task-clock", LARGE_CPU_RISE);
    note_large_rise(comparison, "wall_ns", LARGE_WALL_RISE);
}

/* Each new test adds to the harness, but not without bounds. */
static void note_unjudged_harness(struct comparison *comparison)
{
    const struct table *base = comparison->base->table, *new = comparison->new->table;
    double growth = fmax((double)new->rows->len / (double)base->rows->len, 1);
    for (guint i = 0; i < comparison->changes->len && table_names_a_test(base); i++) {
        const struct change *change = &g_array_index(comparison->changes, struct change, i);
        const struct measure *measure = comparison_gate_of(comparison, change)->base;
        if (comparison->caution || change->verdict != VERDICT_NOT_JUDGED ||
            measure->kind == OF_WALL || !key_is_harness(base, change->key) ||
            !(change->new > (growth + LARGE_CPU_RISE) * change->base) ||
            !(change->new - change->base > LEAST_TINY_CHANGES *tiny_change(measure)) ||
            !isfinite(change->fraction))
            continue;
        comparison->caution = g_strdup_printf("the harness's %s rose by %.0f%%, and is not judged",
                                              measure->title, 100 * change->fraction);
        comparison_add_note(comparison, "unjudged_rise", true,
                            g_strdup_printf("%s: %s; --by total judges it with the tests",
                                            comparison->caution, change->why));
    }
}

/* Separate runs may be of a larger job, such as a build, and are then judged by program. */
static void note_idle_runner(struct comparison *comparison, const struct idle_runner *runner)
{
    if (!runner)
        return;
    if (runner->is_sure && comparison->method == METHOD_PAIRED && !comparison->flaw)
        comparison->flaw = runner->what;
    else if (!comparison->caution)
        comparison->caution = g_strdup(runner->what);
    comparison_add_note(comparison, "no_tests", true,
                        g_strdup_printf("%s; %s", runner->what, runner->remedy));
}

static void note_machine_speed(struct comparison *comparison, const struct gate *gate)
{
    double rise = gate->slowdown - 1;
    if (!(fmax(gate->slowdown, 1 / gate->slowdown) > 1 + NOTABLE_SLOWDOWN))
        return;
    bool hides_rise = rise > gate->threshold;
    if (hides_rise && !comparison->caution)
        comparison->caution = g_strdup_printf(
            "%s rose by %.0f%% in the harness and the tests alike", gate->base->title, 100 * rise);
    comparison_add_note(
        comparison, "machine_speed", hides_rise,
        g_strdup_printf("the harness and the tests share a change of %+.0f%% in %s, which "
                        "the intervals put down to the machine%s",
                        100 * rise, gate->base->name,
                        hides_rise ? "; pretally versus can tell whether it is" : ""));
}

/* The mean of the repeats; NAN without a `run`. */
static double command_cpu_of(const struct report *report)
{
    const struct dataset *dataset = report->table->dataset;
    double sum_us = 0;
    for (guint i = 0; i < dataset->runs->len; i++)
        sum_us += (double)run_at(dataset, i)->cpu_us;
    return sum_us > 0 ? sum_us / (double)report->table->repeat_count : NAN;
}

static void note_uncounted(struct comparison *comparison)
{
    double share = uncounted_share(comparison->base, comparison->new);
    if (share == 0)
        return;
    const char *obstacle = comparison->uncounted_obstacle;
    if (!obstacle && !(comparison->whole && comparison->whole->is_of_commands))
        obstacle = "it takes repeats, and cpu_ns among what is judged";
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%.0f%% of the CPU time is in processes that left no counts",
                    100 * share);
    double rise = command_cpu_of(comparison->new) / command_cpu_of(comparison->base) - 1;
    if (obstacle)
        g_string_append(text, ", and is not judged");
    if (obstacle && rise > LARGE_CPU_RISE)
        g_string_append_printf(text, ", though the command's rose by %.0f%%", 100 * rise);
    if (!comparison->caution)
        comparison->caution = g_strdup(text->str);
    comparison_add_note(
        comparison, "uncounted", true,
        obstacle ? g_strconcat(text->str, ": ", obstacle, NULL)
                 : g_strconcat(text->str, ", so it is judged only for the whole command, as (all)",
                               NULL));
}

static void note_sum(struct comparison *comparison)
{
    const struct whole *whole = comparison->whole;
    if (!whole || !whole->members)
        return;
    comparison_add_note(
        comparison, "sum", false,
        whole->is_of_commands
            ? g_strdup("(all) leaves out the harness, and the tests that only one side has")
            : g_strdup_printf("(all) adds up the %u rows that are neither worse nor "
                              "better by themselves, without any harness",
                              g_hash_table_size(whole->members)));
}

static void note_spikes(struct comparison *comparison)
{
    size_t spikes = 0;
    for (guint i = 0; i < comparison->changes->len; i++)
        spikes += g_array_index(comparison->changes, struct change, i).spikes;
    if (spikes > 0)
        comparison_add_note(
            comparison, "spikes", false,
            g_strdup_printf("readings left out as spikes, far from their other repeats: %zu",
                            spikes));
}

static void note_idle_thresholds(struct comparison *comparison, const char *lines)
{
    struct span rest = span_of(lines), value;
    for (char *name; (name = threshold_lines_next(&rest, &value)); g_free(name)) {
        g_autofree char *valid = record_spelling(name);
        const struct measure *measure = measures_find(comparison->base->measures, name);
        bool is_counted =
            measure && measure->kind != OF_METRIC && !isnan(total_of(comparison->base, name));
        if (g_ascii_strcasecmp(name, "default") != 0 && !is_counted)
            comparison_add_note(
                comparison, "threshold", true,
                g_strdup_printf("'%s' has a threshold, but BASE has no count of it", valid));
    }
}

static void clear_note(gpointer note)
{
    g_free(((struct note *)note)->text);
}

void comparison_add_notes(struct comparison *comparison, const struct comparison_choices *choices)
{
    comparison->notes = g_array_new(FALSE, FALSE, sizeof(struct note));
    g_array_set_clear_func(comparison->notes, clear_note);
    note_cpu_models(comparison);
    note_side(comparison, comparison->base, "BASE");
    /* What cannot be read may be a whole process, which would look like an improvement. */
    if (note_side(comparison, comparison->new, "NEW"))
        comparison->flaw = "some of NEW's records cannot be read";
    if (note_runs(comparison))
        comparison->flaw = "BASE seems to have been recorded more than once";
    if (comparison->method == METHOD_PAIRED)
        comparison_add_paired_notes(comparison);
    else if (command_failed(comparison->new))
        comparison->caution = g_strdup("NEW's command failed");
    comparison_add_simulated_notes(comparison);
    note_idle_runner(comparison, choices->idle_runner);
    if (choices->base_lacks_faults)
        comparison_add_note(comparison, "old_base", true,
                            g_strdup("BASE has samples or intervals from the first release, which "
                                     "read a few page faults too few in each process; that is "
                                     "allowed for, until you record BASE again"));
    comparison->passed &= !comparison->flaw;
    note_idle_thresholds(comparison, choices->gates.config_thresholds);
    note_idle_thresholds(comparison, choices->gates.flag_thresholds);
    note_single_runs(comparison);
    note_unjudged_harness(comparison);
    for (guint i = 0; i < comparison->gates->len; i++)
        note_machine_speed(comparison, &g_array_index(comparison->gates, struct gate, i));
    note_unjudged(comparison);
    note_uncounted(comparison);
    note_sum(comparison);
    note_spikes(comparison);
    if (comparison->counts[VERDICT_UNCERTAIN] > 0)
        comparison_add_note(comparison, "uncertain", false,
                            g_strdup_printf("an uncertain rise passes, since noise may explain "
                                            "enough of it; more %s narrow its interval",
                                            comparison->method == METHOD_PAIRED
                                                ? "rounds (versus -r)"
                                                : "repeats (run -r)"));
}
