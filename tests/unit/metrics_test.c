#include "table/built_in_metrics.h"
#include "table/expression.h"
#include "table/metrics.h"
#include "table/report.h"
#include "unit.h"

#include <math.h>

/* The first name is 10, and the second 4. */
static double value_of(const char *text)
{
    struct expression expression;
    assert_true(expression_parse(&expression, text, NULL));
    double value = expression_evaluate(&expression, (const double[]){10, 4});
    expression_clear(&expression);
    return value;
}

TEST(arithmetic_has_its_usual_order)
{
    static const struct {
        const char *text;
        double value;
    } cases[] = {{"1 + 2 * 3", 7},
                 {"(1 + 2) * 3", 9},
                 {"8 - 3 - 2", 3},
                 {"8 / 4 / 2", 1},
                 {"2 * -a", -20},
                 {"1e3/.5", 2000},
                 {"page-faults - cs:u", 6},
                 {"a/b*a", 25},
                 {"1-a", -9},
                 {"a-(b)", 6},
                 {"'cpu/event=1,inv/' * \"a b\"", 40}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_float_equal(value_of(cases[i].text), cases[i].value, 0);
    assert_true(isnan(value_of("a / (b - 4)")));
    assert_true(isnan(value_of("1e308 * a")));
}

TEST(a_mistake_says_what_was_expected_and_where)
{
    g_autofree char *deep = g_strnfill(65, '(');
    const char *const cases[][2] = {{"a +", "a number or '(' at the end"},
                                    {"a b", "expected +, -, * or / at 'b'"},
                                    {"(a", "expected ')'"},
                                    {"a * 5%", "at '%'"},
                                    {"'a", "never closed"},
                                    {deep, "more than 64 deep"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_false(expression_parse(&(struct expression){0}, cases[i][0], &error));
        assert_contains(error->message, cases[i][1]);
    }
}

TEST(the_deepest_formula_fits_the_stack)
{
    g_autoptr(GString) text = g_string_new("1+1*1");
    for (int depth = 0; depth < 64; depth++)
        g_string_append(g_string_prepend(text, "1+1*("), ")");
    assert_float_equal(value_of(text->str), 66, 0);
}

/* Of the first process and the second. */
static const char *cpu_models[] = {"", ""};

/* `counts` is like "cycles=10 cs=-", in which "-" was not supported. */
static void add_process(GString *lines, int id, const char *counts)
{
    g_autoptr(GString) events = g_string_new(NULL);
    g_autoptr(GString) values = g_string_new(NULL);
    g_auto(GStrv) words = g_strsplit_set(counts, " =", -1);
    for (char **word = words; *word; word += 2) {
        bool opened = word[1][0] != '-';
        g_string_append_printf(events, "%s{'event':'%s'%s}", events->len ? "," : "", word[0],
                               opened ? "" : ",'status':'not supported'");
        if (opened)
            g_string_append_printf(values,
                                   "%s{'event':'%s','value':%s,'enabled_ns':1,'running_ns':1}",
                                   values->len ? "," : "", word[0], word[1]);
    }
    g_string_append_printf(lines,
                           "{'type':'start','id':'%d','program':0,'version':1,'pid':%d,'exe':'a',"
                           "'cpu_model':'%s','date_us':0,'time_us':0,'events':[%s]}\n"
                           "{'type':'reading','id':'%d','program':0,'reason':'exit','time_us':2,"
                           "'counts':[%s]}\n",
                           id, id, cpu_models[id - 1], events->str, id, values->str);
}

/* Over one or two processes. NAN where it is absent. */
static double metric_of(const char *name, const char *definitions, const char *first,
                        const char *second)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    add_process(lines, 1, first);
    if (second)
        add_process(lines, 2, second);
    g_autoptr(Dataset) dataset = dataset_of(lines->str, 0);
    struct grouping grouping;
    assert_true(grouping_parse(&grouping, "total", NULL));
    g_autoptr(Report) report =
        report_build(dataset, &grouping, &(struct report_choices){.metrics = definitions}, NULL);
    const struct measure *measure = measures_find(report->measures, name);
    return measure ? measure_value(measure, &report->table->total.sums) : NAN;
}

static double ipc_of(const char *first, const char *second)
{
    return metric_of("instructions_per_cycle", NULL, first, second);
}

TEST(a_metric_is_taken_from_the_sums_whatever_their_spelling)
{
    assert_float_equal(ipc_of("instructions=30 cycles=10", "instructions=10 cycles=70"), 0.5, 0);
    assert_float_equal(ipc_of("Instructions:u=30 cpu-cycles:u=10", NULL), 3, 0);
    assert_float_equal(ipc_of("INST_RETIRED=30 CPU_CYCLES=10", NULL), 3, 0);
    assert_float_equal(metric_of("m", "m=context-switches / wall_ns\n", "cs=500", NULL), 0.25, 0);
    assert_float_equal(metric_of("m", "m=cycles:k / cycles\n", "cycles=8 cycles:k=2", NULL), 0.25,
                       0);
}

TEST(a_metric_with_a_missing_input_is_absent)
{
    assert_true(isnan(ipc_of("instructions=30 cycles=-", NULL)));
    assert_true(isnan(ipc_of("instructions=30 cycles=0", NULL)));
    assert_true(isnan(ipc_of("instructions:u=30 cycles=10", NULL)));
    assert_true(isnan(ipc_of("instructions=30 cycles=10", "instructions=30 cycles=-")));
    assert_true(isnan(ipc_of("instructions=- cycles=10", "instructions=30 cycles=-")));
    assert_true(isnan(metric_of("m", "m=0 * cycles\n", "cycles=-", NULL)));
    assert_true(isnan(metric_of("m", "m=0 * cycles\n", "cs=1", NULL)));
    assert_float_equal(ipc_of("instructions=0 cycles=10", NULL), 0, 0);
}

TEST(a_users_metric_replaces_a_built_in_one)
{
    assert_float_equal(metric_of("instructions_per_cycle", "instructions_per_cycle=cycles\n",
                                 "instructions=30 cycles=10", NULL),
                       10, 0);
}

TEST(every_built_in_formula_parses_and_has_a_title)
{
    size_t count = 0;
    for (const struct built_in_metric *metric = built_in_metrics(); metric->name; metric++) {
        assert_non_null(metric->title);
        assert_non_null(metric->formulas);
        char **lists[] = {metric->formulas, metric->x86_formulas};
        for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
            for (char **formula = lists[i]; formula && *formula; formula++, count++) {
                struct expression expression;
                assert_true(expression_parse(&expression, *formula, NULL));
                expression_clear(&expression);
            }
        }
    }
    assert_true(count > 15);
}

TEST(the_four_top_down_shares_add_up)
{
    static const char counts[] = "slots=1000 topdown-retiring=400 topdown-bad-spec=100 "
                                 "topdown-fe-bound=200 topdown-be-bound=300";
    assert_float_equal(metric_of("topdown_retiring", NULL, counts, NULL), 0.4, 1e-6);
    assert_float_equal(metric_of("topdown_bad_speculation", NULL, counts, NULL), 0.1, 1e-6);
    assert_float_equal(metric_of("topdown_frontend_bound", NULL, counts, NULL), 0.2, 1e-6);
    assert_float_equal(metric_of("topdown_backend_bound", NULL, counts, NULL), 0.3, 1e-6);
}

TEST(on_x86_the_loads_of_the_itlb_lack_its_misses)
{
    static const char counts[] = "iTLB-loads=100 iTLB-load-misses=300";
    cpu_models[0] = "GenuineIntel-6-55-4";
    assert_true(metric_of("itlb_miss_rate", NULL, counts, NULL) == 0.75);
    cpu_models[1] = "arm64 MIDR 0x410fd0c0";
    assert_true(isnan(metric_of("itlb_miss_rate", NULL, counts, counts)));
    cpu_models[0] = cpu_models[1];
    assert_true(metric_of("itlb_miss_rate", NULL, "iTLB-loads=100 iTLB-load-misses=25", NULL) ==
                0.25);
}

RUN_TESTS(cmocka_unit_test(every_built_in_formula_parses_and_has_a_title),
          cmocka_unit_test(the_four_top_down_shares_add_up),
          cmocka_unit_test(on_x86_the_loads_of_the_itlb_lack_its_misses),
          cmocka_unit_test(arithmetic_has_its_usual_order),
          cmocka_unit_test(a_mistake_says_what_was_expected_and_where),
          cmocka_unit_test(the_deepest_formula_fits_the_stack),
          cmocka_unit_test(a_metric_is_taken_from_the_sums_whatever_their_spelling),
          cmocka_unit_test(a_metric_with_a_missing_input_is_absent),
          cmocka_unit_test(a_users_metric_replaces_a_built_in_one))
