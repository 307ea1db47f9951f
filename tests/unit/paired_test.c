#include "compare/statistics/paired.h"
#include "unit.h"

#include <math.h>

static const double LEVEL = 1e8;

struct rounds {
    double base[PAIRED_LAST_LOOK], new[PAIRED_LAST_LOOK];
};

/* The machine's speed swings by a third from round to round, for both sides alike. */
static struct rounds draw_rounds(GRand *random, double rise, double deviation)
{
    struct rounds rounds;
    for (size_t i = 0; i < PAIRED_LAST_LOOK; i++) {
        rounds.base[i] = LEVEL * exp(draw_normal(random, 0.3));
        rounds.new[i] = rounds.base[i] * (1 + rise) * exp(draw_normal(random, deviation));
    }
    return rounds;
}

static struct estimate after(const struct rounds *rounds, size_t count, double error_rate)
{
    return estimate_paired(&(struct readings){rounds->base, .count = count},
                           &(struct readings){rounds->new, .count = count}, error_rate);
}

TEST(what_both_sides_meet_cancels)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct rounds rounds = draw_rounds(random, 0.05, 0);
    struct estimate estimate = after(&rounds, PAIRED_FIRST_LOOK, 0.05);
    assert_true(fabs(estimate.new / estimate.base - 1.05) < 1e-6);
    /* Rounds that agree exactly still leave some doubt. */
    assert_in_range(1000 * estimate.low / estimate.base, 35, 45);
    assert_in_range(1000 * estimate.high / estimate.base, 55, 65);
}

TEST(one_round_moves_neither_the_change_nor_its_interval)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (size_t spoiled = 0; spoiled < PAIRED_FIRST_LOOK; spoiled++) {
        struct rounds rounds = draw_rounds(random, 0.1, 0.005);
        (spoiled % 2 ? rounds.base : rounds.new)[spoiled] *= 50;
        struct estimate estimate = after(&rounds, PAIRED_FIRST_LOOK, 0.05);
        assert_true(fabs(estimate.new / estimate.base - 1.1) < 0.006);
        assert_true(estimate.low > 0.07 * estimate.base && estimate.high < 0.13 * estimate.base);
    }
}

TEST(a_round_that_one_side_lacks_is_left_out)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    struct rounds rounds = draw_rounds(random, 0.2, 0);
    rounds.base[1] = rounds.new[4] = NAN;
    struct estimate estimate = estimate_paired(&(struct readings){rounds.base, .count = 9},
                                               &(struct readings){rounds.new, .count = 8}, 0.05);
    assert_true(fabs(estimate.new / estimate.base - 1.2) < 1e-6);
}

TEST(a_rise_from_nothing_has_an_interval)
{
    struct rounds rounds = {.new = {5e6, 5.1e6, 4.9e6, 5e6}};
    struct estimate estimate = after(&rounds, 4, 0.05);
    assert_true(estimate.base == 0 && estimate.low > 4e6 && estimate.high < 6e6);
}

static bool any_look_errs(const struct rounds *rounds, double error_rate)
{
    for (unsigned count = 1; count <= PAIRED_LAST_LOOK; count++) {
        if (!paired_looks_after(count))
            continue;
        struct estimate estimate = after(rounds, count, error_rate);
        if (estimate.low > 0 || estimate.high < 0)
            return true;
    }
    return false;
}

/* Even for someone who stops at the first look that errs. */
TEST(the_error_rate_holds_for_all_the_looks_together)
{
    enum { TRIALS = 3000 };
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    unsigned errors = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct rounds rounds = draw_rounds(random, 0, 0.05);
        errors += any_look_errs(&rounds, 0.05);
    }
    assert_in_range(errors, TRIALS / 50, TRIALS / 20);
}

RUN_TESTS(cmocka_unit_test(what_both_sides_meet_cancels),
          cmocka_unit_test(one_round_moves_neither_the_change_nor_its_interval),
          cmocka_unit_test(a_round_that_one_side_lacks_is_left_out),
          cmocka_unit_test(a_rise_from_nothing_has_an_interval),
          cmocka_unit_test(the_error_rate_holds_for_all_the_looks_together))
