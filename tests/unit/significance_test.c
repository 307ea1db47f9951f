#include "compare/statistics/significance.h"
#include "unit.h"

#include <math.h>

#define SERIES(...) \
    series_of((double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double))

/* The expected values are SciPy's. */
TEST(the_margin_is_welchs)
{
    struct series base = SERIES(100, 104, 98, 101, 97), new = SERIES(110, 130, 90);
    assert_float_equal(difference_margin(&base, &new, 0.05), 48.9198, 1e-3);
    assert_float_equal(difference_margin(&new, &base, 0.00125), 309.2263, 1e-2);
}

TEST(a_single_run_gets_the_other_sides_prediction_interval)
{
    struct series repeated = SERIES(100, 104, 98, 101, 97), single = SERIES(120);
    assert_float_equal(difference_margin(&repeated, &single, 0.05), 8.3293, 1e-3);
    assert_float_equal(difference_margin(&single, &repeated, 0.05), 8.3293, 1e-3);
}

TEST(two_single_runs_need_a_usual_deviation)
{
    struct series single = SERIES(100);
    assert_true(isnan(difference_margin(&single, &single, 0.05)));
    single.usual_deviation = 2;
    assert_float_equal(difference_margin(&single, &single, 0.05), 6.5224, 1e-3);
}

TEST(equal_repeats_are_no_proof_of_no_noise)
{
    struct series equal = SERIES(7, 7, 7);
    assert_true(difference_margin(&equal, &equal, 0.05) > 1);
}

TEST(a_usual_deviation_does_not_hide_real_noise)
{
    struct series noisy = SERIES(1000, 1400, 700, 1200, 900), expected_steady = noisy;
    expected_steady.usual_deviation = 2;
    assert_true(difference_margin(&expected_steady, &expected_steady, 0.05) >
                0.999 * difference_margin(&noisy, &noisy, 0.05));
}

TEST(nor_does_it_for_a_single_run_against_noisy_repeats)
{
    struct series noisy = SERIES(1000, 1400, 700, 1200, 900), single = SERIES(1400);
    double margin = difference_margin(&noisy, &single, 0.05);
    noisy.usual_deviation = single.usual_deviation = 2;
    assert_true(difference_margin(&noisy, &single, 0.05) > 0.999 * margin);
    assert_true(difference_margin(&single, &noisy, 0.05) > 0.999 * margin);
}

static struct series draw(GRand *random, size_t count, double deviation)
{
    double values[count];
    for (size_t i = 0; i < count; i++)
        values[i] = 1e4 + draw_normal(random, deviation);
    return series_of(values, count);
}

TEST(intervals_miss_about_as_often_as_they_say)
{
    static const struct {
        size_t base_count, new_count;
        double new_deviation;
    } cases[] = {{5, 5, 100}, {5, 5, 500}, {10, 4, 30}, {5, 1, 100}, {30, 30, 100}};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        unsigned misses = 0;
        for (int turn = 0; turn < 4000; turn++) {
            struct series base = draw(random, cases[i].base_count, 100);
            struct series new = draw(random, cases[i].new_count, cases[i].new_deviation);
            misses += fabs(new.mean - base.mean) > difference_margin(&base, &new, 0.05);
        }
        assert_in_range(misses, 140, 250);
    }
}

RUN_TESTS(cmocka_unit_test(the_margin_is_welchs),
          cmocka_unit_test(a_single_run_gets_the_other_sides_prediction_interval),
          cmocka_unit_test(two_single_runs_need_a_usual_deviation),
          cmocka_unit_test(equal_repeats_are_no_proof_of_no_noise),
          cmocka_unit_test(a_usual_deviation_does_not_hide_real_noise),
          cmocka_unit_test(nor_does_it_for_a_single_run_against_noisy_repeats),
          cmocka_unit_test(intervals_miss_about_as_often_as_they_say))
