#include "unit.h"
#include "versus/meetings.h"

enum { TESTS = 12, PATIENCE_US = 1000000, MOST_WORKERS = 3 };

/* A runner, whose workers each take the next test when theirs is done. */
struct runner {
    unsigned order[TESTS], count, workers;
    unsigned taken, released;
};

static struct runner runners[SIDE_COUNT];
static unsigned releases[SIDE_COUNT * TESTS];

static void release(int ticket)
{
    releases[ticket]++;
    runners[ticket / TESTS].released++;
}

static bool can_take(const struct runner *runner)
{
    return runner->taken < runner->count && runner->taken - runner->released < runner->workers;
}

static bool is_done(const struct runner *runner)
{
    return runner->released == runner->count;
}

struct round {
    unsigned met;
    uint64_t idle_us; /* in which nobody worked */
};

/* The runners move in a random order. It fails if both wait for ever. */
static struct round play(GRand *random, const unsigned places_in_new[TESTS])
{
    struct meeting_plan plan = {TESTS, places_in_new, PATIENCE_US};
    struct meetings *meetings = meetings_new(&plan, release);
    memset(releases, 0, sizeof releases);
    uint64_t now_us = 1;
    while (!is_done(&runners[BASE]) || !is_done(&runners[NEW])) {
        enum side_index side = g_rand_boolean(random) ? BASE : NEW;
        struct runner *runner = &runners[side];
        if (can_take(runner)) {
            unsigned test = runner->order[runner->taken++];
            meetings_arrive(meetings, side, test, (int)(side * TESTS + test), now_us);
        } else if (is_done(runner)) {
            meetings_end(meetings);
        } else if (!can_take(&runners[other_side(side)]) && !is_done(&runners[other_side(side)])) {
            assert_true(meetings_due_us(meetings) >= now_us);
            now_us = meetings_due_us(meetings);
            meetings_wake(meetings, now_us);
        }
    }
    for (enum side_index side = BASE; side < SIDE_COUNT; side++)
        for (unsigned i = 0; i < runners[side].count; i++)
            assert_int_equal(releases[side * TESTS + runners[side].order[i]], 1);
    struct round round = {meetings_count(meetings), now_us - 1};
    meetings_free(meetings);
    return round;
}

static void line_up(unsigned workers, unsigned places_in_new[TESTS])
{
    for (enum side_index side = BASE; side < SIDE_COUNT; side++) {
        runners[side] = (struct runner){.count = TESTS, .workers = workers};
        for (unsigned test = 0; test < TESTS; test++)
            runners[side].order[test] = places_in_new[test] = test;
    }
}

TEST(in_the_same_order_every_test_meets_and_no_time_is_lost)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned places[TESTS];
    for (unsigned turn = 0; turn < 100; turn++) {
        line_up(1 + turn % MOST_WORKERS, places);
        struct round round = play(random, places);
        assert_int_equal(round.met, TESTS);
        assert_int_equal(round.idle_us, 0);
    }
}

TEST(a_test_that_moved_runs_alone_and_the_rest_meet)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    unsigned places[TESTS];
    for (unsigned step = 1; step < TESTS; step += TESTS - 2) {
        line_up(1, places);
        for (unsigned i = 0; i < TESTS; i++) {
            runners[NEW].order[i] = (i + step) % TESTS;
            places[(i + step) % TESTS] = i;
        }
        assert_int_equal(play(random, places).met, TESTS - 1);
    }
}

TEST(no_order_and_no_early_end_deadlocks)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    unsigned places[TESTS];
    for (unsigned turn = 0; turn < 2000; turn++) {
        line_up(1, places);
        for (struct runner *runner = runners; runner < runners + SIDE_COUNT; runner++) {
            runner->workers = (unsigned)g_rand_int_range(random, 1, MOST_WORKERS + 1);
            runner->count = (unsigned)g_rand_int_range(random, TESTS - 3, TESTS + 1);
            for (int i = 1; i < TESTS; i++) {
                int other = g_rand_int_range(random, 0, i + 1);
                runner->order[i] = runner->order[other];
                runner->order[other] = (unsigned)i;
            }
        }
        assert_true(play(random, places).idle_us < PATIENCE_US);
    }
}

TEST(a_side_that_hangs_is_waited_for_only_once)
{
    unsigned places[TESTS];
    line_up(1, places);
    memset(releases, 0, sizeof releases);
    struct meeting_plan plan = {TESTS, places, PATIENCE_US};
    struct meetings *meetings = meetings_new(&plan, release);
    meetings_arrive(meetings, BASE, 0, 0, 1);
    meetings_wake(meetings, PATIENCE_US);
    assert_int_equal(releases[0], 0);
    meetings_wake(meetings, PATIENCE_US + 1);
    meetings_arrive(meetings, BASE, 1, 1, PATIENCE_US + 2);
    assert_int_equal(releases[0] + releases[1], 2);
    meetings_free(meetings);
}

RUN_TESTS(cmocka_unit_test(in_the_same_order_every_test_meets_and_no_time_is_lost),
          cmocka_unit_test(a_test_that_moved_runs_alone_and_the_rest_meet),
          cmocka_unit_test(no_order_and_no_early_end_deadlocks),
          cmocka_unit_test(a_side_that_hangs_is_waited_for_only_once))
