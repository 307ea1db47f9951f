#include "reported_set.h"

#include "core/record/record_lines.h"
#include "unit.h"

const struct report *report_on_set(const struct counter_set *set, const char *keys)
{
    static struct dataset *dataset;
    static struct grouping grouping;
    static struct report *report;
    g_clear_pointer(&report, report_free);
    g_clear_pointer(&dataset, dataset_free);
    struct line_owner owner = {1, 0};
    TEXT_ON_STACK(lines, 16384);
    line_add_start(&lines,
                   &(struct start_line){.owner = owner,
                                        .program = "\"exe\":\"a\"",
                                        .variables = "{}",
                                        .split = set->cpus ? "cpu" : NULL},
                   set);
    line_add_reading(&lines, &(struct reading_line){.owner = owner, .time_us = 1}, set);
    assert_true(grouping_parse(&grouping, keys, NULL));
    dataset = dataset_of(lines.data, grouping.needs);
    report = report_build(dataset, &grouping, &(struct report_choices){.sort = "key"}, NULL);
    assert_non_null(report);
    return report;
}

const char *notes_of(const struct report *report)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    for (guint i = 0; i < report->notes->len; i++)
        g_string_append_printf(lines, "%s\n", g_array_index(report->notes, struct note, i).text);
    return g_intern_string(lines->str);
}
