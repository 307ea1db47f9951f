#include "table/keys/test_key.h"

#include "core/record/launch_note.h"
#include "suites/silent_runners.h"
#include "suites/test_lists.h"
#include "suites/test_names.h"
#include "support/messages.h"
#include "table/report.h"

/* A server that one test has started, such as Python's forkserver, may work for the later ones. */
static const char *describe_late_starts(const struct dataset *dataset, struct test_names *names)
{
    const char *example = NULL;
    size_t count = 0;
    for (guint i = 0; i < dataset->programs->len; i++) {
        const char *test = test_names_ended_before(names, dataset->programs->pdata[i]);
        count += test != NULL;
        if (test && (!example || strcmp(test, example) < 0))
            example = test;
    }
    if (count == 0)
        return NULL;
    g_autofree char *text =
        g_strdup_printf("%zu of the processes started after their test had ended, from something "
                        "that it left running, and may have worked for a later one: see %s",
                        count, example);
    return pool_intern_string(dataset->pool, text);
}

static gboolean find_names(struct key_use *use, GError **error)
{
    bool inner = g_strcmp0(use->argument, "inner") == 0;
    if (use->argument && !inner && strcmp(use->argument, "outer") != 0)
        return refuse(error, "the key 'test' has no form '%s'; try test=outer or test=inner",
                      use->argument);
    use->state = test_names_new(use->dataset, inner ? TEST_INNERMOST : TEST_OUTERMOST);
    use->free_state = (GDestroyNotify)test_names_free;
    return TRUE;
}

static gboolean prepare(struct key_use *use, GError **error)
{
    if (!use->state && !find_names(use, error))
        return FALSE;
    use->doubt = describe_late_starts(use->dataset, use->state);
    return TRUE;
}

static void find(const struct key_use *use, const struct slice *slice, struct key_value *values)
{
    const char *test = test_names_of_thread(use->state, slice->program, slice->begin_us,
                                            slice->variables, slice->thread_test);
    const char *problem = slice->program->traits->problem;
    if (!test && problem && g_str_has_suffix(problem, PROBLEM_UNDESCRIBED))
        test = pool_intern_string(use->dataset->pool, "(unknown)");
    values[0] = value_of_text(test);
}

static const struct key test_key = {"test",
                                    {{"test", .null_text = "(harness)"}},
                                    .needs = NEEDS_ARGUMENTS,
                                    .takes_argument = true,
                                    .prepare = prepare,
                                    .find = find};
REGISTER(key, test_key);

gboolean test_key_survey(struct grouping *grouping, const struct dataset *dataset,
                         GHashTable *files, bool *tells_apart, GError **error)
{
    for (struct key_use *use = grouping->keys; use < grouping->keys + grouping->count; use++) {
        if (use->key != &test_key)
            continue;
        use->dataset = dataset;
        if (!find_names(use, error))
            return FALSE;
        test_files_list(test_names_files(use->state), files);
        *tells_apart |= test_names_tell_apart(use->state, dataset);
        grouping_release(grouping);
    }
    return TRUE;
}

gboolean test_key_follow(struct grouping *grouping, const struct dataset *dataset,
                         GHashTable *others_files, GError **error)
{
    for (struct key_use *use = grouping->keys; use < grouping->keys + grouping->count; use++) {
        if (use->key != &test_key)
            continue;
        use->dataset = dataset;
        if (!find_names(use, error))
            return FALSE;
        test_files_follow(test_names_files(use->state), others_files);
    }
    return TRUE;
}

bool key_is_harness(const struct table *table, const struct key_value *key)
{
    for (size_t i = 0; i < table->field_count; i++)
        if (strcmp(table->fields[i].name, test_key.name) == 0)
            return key[i].kind == VALUE_NULL;
    return false;
}

bool table_names_a_test(const struct table *table)
{
    for (guint i = 0; grouping_has(table->grouping, test_key.name) && i < table->rows->len; i++)
        if (!key_is_harness(table, ((const struct row *)table->rows->pdata[i])->key))
            return true;
    return false;
}

static void inspect(struct report *report)
{
    const struct table *table = report->table;
    for (size_t i = 0; i < table->grouping->count; i++)
        if (table->grouping->keys[i].doubt)
            report_add_note(report, "test", false, "%s", table->grouping->keys[i].doubt);
    if (!grouping_has(table->grouping, "test") || table_names_a_test(table))
        return;
    enum listing_runner unlisted = test_lists_lacking(table->dataset);
    g_autofree char *advice = silent_runner_advice(table->dataset, NULL);
    if (!dataset_has_arguments(table->dataset))
        report_add_note(report, "test", false,
                        "no test was recognised: many runners show it only in the arguments, so "
                        "record with args = on");
    else if (unlisted)
        report_add_note(report, "test", true,
                        "%s names no tests, and its list is not stored; add it with "
                        "`pretally tests DIR`",
                        listing_runner_names[unlisted]);
    else if (advice)
        report_add_note(report, "test", false, "%s", advice);
    else
        report_add_note(report, "test", false,
                        "no test was recognised; set PRETALLY_TEST, or name your runner's "
                        "variable in test_variables");
}

static const struct inspection test_doubts = {inspect};
REGISTER(inspection, test_doubts);
