/* What the numbers leave out, and why. */
#include "records/numbers.h"
#include "records/runs.h"
#include "table/metrics.h"
#include "table/report.h"

enum { MOST_NAMED = 8, MOST_DAMAGE_NOTES = 100 };

/* Texts in their order, each with how often it came. */
static GTree *tally_new(void)
{
    return g_tree_new_full((GCompareDataFunc)(void (*)(void))strcmp, NULL, g_free, NULL);
}

static void tally_add(GTree *tally, const char *text)
{
    gsize count = GPOINTER_TO_SIZE(g_tree_lookup(tally, text));
    g_tree_insert(tally, g_strdup(text), GSIZE_TO_POINTER(count + 1));
}

static void note_names(struct report *report, const char *kind, bool is_gap, GTree *names,
                       const char *what)
{
    g_autoptr(GString) list = g_string_new(NULL);
    gsize total = 0;
    int named = 0;
    for (GTreeNode *node = g_tree_node_first(names); node; node = g_tree_node_next(node)) {
        gsize count = GPOINTER_TO_SIZE(g_tree_node_value(node));
        total += count;
        if (named++ >= MOST_NAMED)
            continue;
        g_string_append_printf(list, "%s%s", list->len ? ", " : "", (char *)g_tree_node_key(node));
        if (count > 1)
            g_string_append_printf(list, " (%zu)", count);
    }
    if (total > 0)
        report_add_note(report, kind, is_gap, "%zu %s: %s%s", total, what, list->str,
                        named > MOST_NAMED ? ", and others" : "");
}

static void note_incomplete(struct report *report)
{
    g_autoptr(GTree) killed = tally_new();
    g_autoptr(GTree) unrecorded = tally_new();
    g_autoptr(GTree) sandboxed = tally_new();
    g_autoptr(GTree) elsewhere = tally_new();
    const GPtrArray *programs = report->table->dataset->programs;
    for (guint i = 0; i < programs->len; i++) {
        const struct program *program = programs->pdata[i];
        if (program->unrecorded || !program->end)
            tally_add(program->elsewhere    ? elsewhere
                      : program->unrecorded ? unrecorded
                      : program->sandboxed  ? sandboxed
                                            : killed,
                      program->exe ? program->exe : "(unknown)");
        if (program->traits->wrapper)
            tally_add(unrecorded, program->traits->wrapper);
    }
    note_names(report, "incomplete", true, killed,
               "incomplete, killed outright, still running, or unable to write");
    note_names(
        report, "incomplete", true, sandboxed,
        "incomplete, counted only until it installed a seccomp filter that forbids our calls");
    note_names(report, "incomplete", true, unrecorded,
               "incomplete, started without leaving a record (static, setuid, without LD_PRELOAD, "
               "under a seccomp filter, killed at once, or unable to write)");
    note_names(report, "elsewhere", true, elsewhere,
               "incomplete, recorded elsewhere with all that they started (under a nested pretally "
               "or another PRETALLY_DIR; report both folders together)");
}

/* What an earlier run has left running goes on writing to the folder's path. */
static void note_strays(struct report *report)
{
    const struct dataset *dataset = report->table->dataset;
    g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < dataset->runs->len; i++)
        g_hash_table_add(ids, GSIZE_TO_POINTER(run_at(dataset, i)->id));
    g_autoptr(GTree) strays = tally_new();
    for (guint i = 0; dataset->runs->len > 0 && i < dataset->programs->len; i++) {
        const struct program *program = dataset->programs->pdata[i];
        if (program->run && !g_hash_table_contains(ids, GSIZE_TO_POINTER(program->run)))
            tally_add(strays, program->exe ? program->exe : "(unknown)");
    }
    note_names(report, "runs", false, strays,
               "of these programs did not come from the `run` that is recorded here (left running "
               "by an earlier one, or added under LD_PRELOAD)");
}

static void note_damage(struct report *report)
{
    g_autoptr(json_t) damage = dataset_lines(report->table->dataset, LINE_DAMAGE, 0);
    size_t count = json_array_size(damage);
    for (size_t i = 0; i < MIN(count, MOST_DAMAGE_NOTES); i++) {
        g_autofree char *description = damage_describe(json_array_get(damage, i));
        report_add_note(report, "damage", true, "%s", description);
    }
    if (count > MOST_DAMAGE_NOTES)
        report_add_note(report, "damage", true, "%zu more files or lines cannot be read",
                        count - MOST_DAMAGE_NOTES);
}

static void note_problems(struct report *report)
{
    g_autoptr(GTree) problems = tally_new();
    const GPtrArray *programs = report->table->dataset->programs;
    for (guint i = 0; i < programs->len; i++) {
        const struct program *program = programs->pdata[i];
        if (program->traits->problem)
            tally_add(problems, program->traits->problem);
        if (program->first_thread_only)
            tally_add(problems, "only first threads were counted: the others need Linux 5.13");
    }
    for (GTreeNode *node = g_tree_node_first(problems); node; node = g_tree_node_next(node))
        report_add_note(report, "problem", true, "%s", (char *)g_tree_node_key(node));
}

/* For each "status (reason)", the events that did not open. */
static void note_unopened(struct report *report)
{
    g_autoptr(GHashTable) lists = g_hash_table_new(NULL, NULL);
    g_autoptr(json_t) reasons = json_object();
    const GPtrArray *programs = report->table->dataset->programs;
    for (guint i = 0; i < programs->len; i++) {
        const struct event *event = ((const struct program *)programs->pdata[i])->events;
        for (bool is_new = g_hash_table_add(lists, (gpointer)event); is_new && event->name;
             event++) {
            if (event->status == STATUS_COUNTED)
                continue;
            g_autofree char *reason = g_strdup_printf("%s (%s)", record_status_names[event->status],
                                                      event->why ? event->why : "no reason given");
            if (!json_object_get(reasons, reason))
                json_object_set_new(reasons, reason, json_object());
            json_object_set_new(json_object_get(reasons, reason), event->name,
                                json_boolean(event->status == STATUS_NOT_COUNTED));
        }
    }
    const char *reason, *name;
    json_t *events, *is_gap;
    json_object_foreach(reasons, reason, events)
    {
        g_autoptr(GString) names = g_string_new(NULL);
        bool any_gap = false;
        json_object_foreach(events, name, is_gap)
        {
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", name);
            any_gap |= json_is_true(is_gap);
        }
        report_add_note(report, "event", any_gap, "%s: %s", reason, names->str);
    }
}

/* NULL if the list lacks it. */
static const struct event *find_event(const struct event *events, const char *name)
{
    while (events->name && events->name != name)
        events++;
    return events->name ? events : NULL;
}

static void note_partial_events(struct report *report)
{
    const struct table *table = report->table;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < table->dataset->programs->len; i++) {
        const struct program *program = table->dataset->programs->pdata[i];
        if (!program->unrecorded)
            g_hash_table_add(seen, (gpointer)program->events);
    }
    g_autoptr(GList) lists = g_hash_table_get_keys(seen);
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < table->events->len; i++) {
        const GList *list = lists;
        while (list && find_event(list->data, table->events->pdata[i]))
            list = list->next;
        if (list)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "",
                                   (char *)table->events->pdata[i]);
    }
    if (names->len)
        report_add_note(report, "event", false,
                        "not counted in the programs that had other events or privileges: %s",
                        names->str);
}

struct losses {
    size_t lost, never_ran;
};

static void count_losses(struct losses *losses, const struct program *program)
{
    bool lost = false, never_ran = false;
    for (size_t i = 0; program->end && program->end->events[i]; i++) {
        struct count count = reading_count(program->end, i);
        const struct event *event = find_event(program->events, count.event);
        lost |= count.value == RECORD_UNKNOWN;
        never_ran |=
            count.value != RECORD_UNKNOWN && !count.running_ns && !(event && event->one_core_type);
    }
    losses->lost += lost;
    losses->never_ran += never_ran;
}

static void note_counts(struct report *report)
{
    const struct table *table = report->table;
    struct losses losses = {0};
    for (guint i = 0; i < table->dataset->programs->len; i++)
        count_losses(&losses, table->dataset->programs->pdata[i]);
    if (losses.lost)
        report_add_note(
            report, "lost", true,
            "counts lost in %zu of the programs, which closed or stopped our counters without libc",
            losses.lost);
    if (losses.never_ran)
        report_add_note(
            report, "event", true,
            "in %zu of the programs, an event never got a register; count fewer at once",
            losses.never_ran);
    for (guint i = 0; i < table->events->len; i++) {
        const struct cell *cell = &table->total.sums.cells[i];
        if (cell->status == STATUS_SCALED)
            report_add_note(report, "scaled", false,
                            "%s is scaled: it was counted %.1f%% of the time",
                            (char *)table->events->pdata[i],
                            100 * (double)cell->running_ns / (double)cell->enabled_ns);
    }
}

static void note_choices(struct report *report)
{
    if (report->table->repeats_differ)
        report_add_note(report, "repeats", false,
                        "these runs were repeated different numbers of times, so the figures are "
                        "sums and not means; add --by repeat to tell them apart");
    for (guint i = 0; i < report->measures->len; i++) {
        const struct measure *measure = &g_array_index(report->measures, struct measure, i);
        if (measure->metric && metric_unknown_input(measure->metric))
            report_add_note(report, "metric", false, "%s needs %s, which was not recorded",
                            measure->name, metric_unknown_input(measure->metric));
    }
}

static void inspect(struct report *report)
{
    note_incomplete(report);
    note_strays(report);
    note_damage(report);
    note_problems(report);
    if (grouping_has_counts(report->table->grouping)) {
        note_unopened(report);
        note_partial_events(report);
        note_counts(report);
    }
    note_choices(report);
}

static const struct inspection gaps = {inspect};
REGISTER(inspection, gaps);
