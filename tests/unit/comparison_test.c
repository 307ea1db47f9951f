/* The whole gate, on seeded suites of 40 tests. */
#include "compare/comparison.h"
#include "unit.h"

#include <math.h>

enum { TESTS = 40, TRIALS = 40, VICTIM = 17 };

/* Noise and drift are deviations of the logarithm. */
struct model {
    const char *event;
    unsigned repeats;
    double size;
    double noise;        /* of each value */
    double drift;        /* of all the tests of one repeat, and again of the whole run */
    double outlier_rate; /* of values that are three times as large */
    double rise;         /* of the victim in NEW */
    const char *threshold;
};

static struct dataset *draw_run(GRand *random, const struct model *model, double rise)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    double run_drift = draw_normal(random, model->drift);
    for (unsigned repeat = 1; repeat <= model->repeats; repeat++) {
        double drift = run_drift + draw_normal(random, model->drift);
        for (unsigned test = 0; test < TESTS; test++) {
            double value = model->size * (1 + test / 10.0) * (test == VICTIM ? 1 + rise : 1) *
                           exp(drift + draw_normal(random, model->noise)) *
                           (g_rand_double(random) < model->outlier_rate ? 3 : 1);
            unsigned id = repeat * 100 + test;
            g_string_append_printf(
                lines,
                "{'type':'start','id':'%u','program':0,'version':1,'run':'1','repeat':%u,'pid':%u,"
                "'exe':'t%u','date_us':1,'time_us':1,'events':[{'event':'%s'}]}\n"
                "{'type':'reading','id':'%u','program':0,'reason':'exit','time_us':2,'counts':"
                "[{'event':'%s','value':%.0f,'enabled_ns':1,'running_ns':1}]}\n",
                id, repeat, id, test, model->event, id, model->event, value);
        }
    }
    return dataset_of(lines->str, 0);
}

struct outcome {
    unsigned false_alarms, catches;
};

static struct outcome try_model(struct model model)
{
    struct outcome outcome = {0};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct grouping grouping;
    assert_true(grouping_parse(&grouping, "exe", NULL));
    const struct report_choices by_key = {.sort = "key"};
    const struct comparison_choices choices = {
        .gates = {model.event, .flag_thresholds = model.threshold}};
    for (int trial = 0; trial < TRIALS; trial++) {
        g_autoptr(Dataset) before = draw_run(random, &model, 0);
        g_autoptr(Dataset) after = draw_run(random, &model, model.rise);
        g_autoptr(Report) base = report_build(before, &grouping, &by_key, NULL);
        g_autoptr(Report) new = report_build(after, &grouping, &by_key, NULL);
        g_autoptr(Comparison) comparison = comparison_build(base, new, &choices, NULL);
        const struct change *worst = &g_array_index(comparison->changes, struct change, 0);
        bool caught = model.rise > 0 && worst->verdict == VERDICT_WORSE &&
                      strcmp(worst->key->text, "t17") == 0;
        assert_int_equal(comparison->changes->len, TESTS);
        assert_int_equal(comparison->counts[VERDICT_NOT_JUDGED], 0);
        assert_int_equal(comparison->passed, comparison->counts[VERDICT_WORSE] == 0);
        outcome.catches += caught;
        outcome.false_alarms += comparison->counts[VERDICT_WORSE] > caught;
    }
    return outcome;
}

static void assert_few_alarms(struct model model)
{
    assert_in_range(try_model(model).false_alarms, 0, TRIALS / 20);
}

static void assert_always_caught(struct model model)
{
    struct outcome outcome = try_model(model);
    assert_int_equal(outcome.catches, TRIALS);
    assert_in_range(outcome.false_alarms, 0, TRIALS / 20);
}

/* With no threshold to hide behind, this fails without the correction. */
TEST(forty_noisy_tests_raise_few_alarms)
{
    assert_few_alarms((struct model){"task-clock", 5, 1e6, .noise = 0.1, .threshold = "default=0"});
}

TEST(a_machine_that_drifts_raises_few_alarms)
{
    assert_few_alarms((struct model){"task-clock", 5, 1e6, .noise = 0.01, .drift = 0.08});
}

TEST(outliers_raise_few_alarms)
{
    assert_few_alarms((struct model){"task-clock", 5, 1e6, .noise = 0.02, .outlier_rate = 0.05});
}

TEST(a_count_that_should_be_steady_and_is_not_raises_few_alarms)
{
    assert_few_alarms((struct model){"page-faults", 5, 1000, .noise = 0.1});
}

TEST(five_percent_more_faults_are_caught_and_named)
{
    assert_always_caught((struct model){"page-faults", 5, 200, .noise = 0.002, .rise = 0.05});
}

TEST(they_are_caught_from_one_run_a_side_too)
{
    assert_always_caught((struct model){"page-faults", 1, 1000, .noise = 0.001, .rise = 0.05});
}

TEST(a_large_rise_in_time_is_caught_through_noise)
{
    assert_always_caught(
        (struct model){"task-clock", 5, 1e6, .noise = 0.03, .drift = 0.01, .rise = 0.5});
}

RUN_TESTS(cmocka_unit_test(forty_noisy_tests_raise_few_alarms),
          cmocka_unit_test(a_machine_that_drifts_raises_few_alarms),
          cmocka_unit_test(outliers_raise_few_alarms),
          cmocka_unit_test(a_count_that_should_be_steady_and_is_not_raises_few_alarms),
          cmocka_unit_test(five_percent_more_faults_are_caught_and_named),
          cmocka_unit_test(they_are_caught_from_one_run_a_side_too),
          cmocka_unit_test(a_large_rise_in_time_is_caught_through_noise))
