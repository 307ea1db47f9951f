#include "support/statistics.h"
#include "unit.h"

#include <math.h>

static void assert_near(double got, double expected, double relative_error)
{
    if (!(fabs(got - expected) <= relative_error * fabs(expected)))
        fail_msg("got %.15g, expected %.15g", got, expected);
}

TEST(summaries_of_a_short_list)
{
    double values[] = {9, 2, 4, 1};
    assert_near(statistics_mean(values, 4), 4, 0);
    assert_near(statistics_variance(values, 4), 38.0 / 3, 1e-15);
    assert_near(statistics_median(values, 3), 4, 0);
    assert_near(statistics_median(values, 4), 3, 0);
    assert_true(isnan(statistics_mean(values, 0)));
    assert_true(isnan(statistics_variance(values, 1)));
    assert_true(isnan(statistics_median(values, 0)));
}

TEST(large_counts_keep_their_small_variance)
{
    assert_near(statistics_variance((double[]){1e15 + 1, 1e15 + 2, 1e15 + 3}, 3), 1, 0);
    assert_near(statistics_variance((double[]){0.1, 0.1, 0.1}, 3), 0, 0);
}

/* With 1 and 2 degrees of freedom, the quantile has a closed form. */
TEST(the_quantile_is_exact_far_into_the_tail)
{
    for (int i = 0; i < 40; i++) {
        double tail = 0.49 * pow(0.4, i);
        assert_near(student_t_quantile(tail, 1), 1 / tan(G_PI * tail), 1e-12);
        assert_near(student_t_quantile(tail, 2), (1 - 2 * tail) / sqrt(2 * tail * (1 - tail)),
                    1e-12);
    }
}

TEST(the_quantile_is_that_of_the_tables)
{
    static const struct {
        double tail, freedom, t;
    } rows[] = {{0.025, 4, 2.776445},  {0.025, 10, 2.228139}, {0.005, 30, 2.749996},
                {0.0005, 5, 6.868827}, {0.05, 120, 1.657651}, {0.025, 1e7, 1.959964}};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        assert_near(student_t_quantile(rows[i].tail, rows[i].freedom), rows[i].t, 1e-6);
}

TEST(the_quantile_falls_as_freedom_grows_by_fractions)
{
    double previous = INFINITY;
    for (int i = 0; i < 130; i++) {
        double t = student_t_quantile(1e-7, pow(1.1, i));
        assert_true(t < previous && t > 5.1993);
        previous = t;
    }
}

RUN_TESTS(cmocka_unit_test(summaries_of_a_short_list),
          cmocka_unit_test(large_counts_keep_their_small_variance),
          cmocka_unit_test(the_quantile_is_exact_far_into_the_tail),
          cmocka_unit_test(the_quantile_is_that_of_the_tables),
          cmocka_unit_test(the_quantile_falls_as_freedom_grows_by_fractions))
