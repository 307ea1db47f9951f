/* The readings of a kernel that loses enabled time when a thread ends. The long ones are those of
 * Debian's 6.1.176 in the guest, for twelve events and `instructions 60000000 relay`. */
#include "core/counters/enabled_time.h"
#include "made_up_sysfs.h"
#include "reported_set.h"
#include "unit.h"

enum { TRUTH = 420000000, TRUE_NS = 849248592 };

static const int both_cpus[] = {0, 1};

/* `counters` has a row for each CPU, and then room for the clock. */
static const struct cell *restored(const char *events, struct counter *counters, size_t cpu_count,
                                   uint64_t clock_ns)
{
    const struct event_plan *plan = &resolve_in("plain", events, NULL)->plan;
    struct counter_set set = {plan, counters, cpu_count > 1 ? both_cpus : NULL, cpu_count,
                              .clock = &counters[cpu_count * plan->count]};
    *set.clock = (struct counter){.count = {0, clock_ns, clock_ns}, .error = clock_ns ? 0 : -1};
    enabled_time_restore(&set);
    return report_on_set(&set, "total")->table->total.sums.cells;
}

static void assert_estimate(struct cell cell, uint64_t truth)
{
    assert_int_equal(cell.status, STATUS_SCALED);
    assert_in_range(cell.value, truth - truth / 100, truth + truth / 100);
}

TEST(a_count_split_by_cpu_is_scaled_by_the_clock)
{
    struct counter counters[5] = {{.count = {130521083, 485623376, 263513152}},
                                  {.count = {118979782, 485297408, 240364048}},
                                  {.count = {74125724, 600979056, 150058528}},
                                  {.count = {91593349, 572067184, 185150272}}};
    assert_in_range(restored("r1,r2", counters, 2, 0)[0].value, 240000000, 241000000);
    const struct cell *cells = restored("r1,r2", counters, 2, TRUE_NS);
    assert_estimate(cells[0], TRUTH);
    assert_estimate(cells[1], TRUTH);
}

TEST(half_a_count_does_not_pass_for_exact)
{
    struct counter counters[3] = {{.count = {52, 100, 52}}, {.count = {52, 100, 52}}};
    assert_cell(restored("r1", counters, 2, 0)[0], STATUS_COUNTED, 104);
    assert_cell(restored("r1", counters, 2, 200)[0], STATUS_SCALED, 200);
}

TEST(an_event_that_waited_only_as_its_thread_ended_is_scaled_too)
{
    struct counter counters[4] = {
        {.count = {850, 850, 850}}, {.count = {900, 900, 900}}, {.count = {1000, 1000, 1000}}};
    const struct cell *cells = restored("r1,r2,r3", counters, 1, 1000);
    assert_cell(cells[0], STATUS_SCALED, 1000);
    assert_cell(cells[1], STATUS_SCALED, 1000);
    assert_cell(cells[2], STATUS_COUNTED, 1000);
}

TEST(events_that_fit_stay_exact_beside_a_clock_that_gains)
{
    struct counter counters[4] = {
        {.count = {7, 902, 902}}, {.count = {8, 901, 901}}, {.count = {9, 900, 900}}};
    const struct cell *cells = restored("r1,r2,r3", counters, 1, 1000);
    for (unsigned i = 0; i < 3; i++)
        assert_cell(cells[i], STATUS_COUNTED, 7 + i);
}

TEST(pinned_and_software_events_never_wait)
{
    struct counter counters[4] = {
        {.count = {7, 950, 950}}, {.count = {8, 950, 950}}, {.count = {50, 600, 500}}};
    const struct cell *cells = restored("r1:D,cs,r2", counters, 1, 1000);
    assert_cell(cells[0], STATUS_COUNTED, 7);
    assert_cell(cells[1], STATUS_COUNTED, 8);
    assert_cell(cells[2], STATUS_SCALED, 100);
}

static bool needs_clock(const char *events, struct counter_target target)
{
    return enabled_time_needs_clock(&resolve_in("plain", events, NULL)->plan, &target);
}

TEST(only_a_set_that_can_lose_time_pays_for_a_clock)
{
    const struct counter_target process = {.scope = SCOPE_PROCESS};
    assert_false(needs_clock("ipc,os", process));
    assert_true(needs_clock("cache", process));
    assert_false(needs_clock("cache", (struct counter_target){.scope = SCOPE_THREAD}));
    assert_true(needs_clock(
        "ipc", (struct counter_target){.scope = SCOPE_PROCESS, .cpus = both_cpus, .cpu_count = 2}));
}

RUN_TESTS(cmocka_unit_test(a_count_split_by_cpu_is_scaled_by_the_clock),
          cmocka_unit_test(half_a_count_does_not_pass_for_exact),
          cmocka_unit_test(an_event_that_waited_only_as_its_thread_ended_is_scaled_too),
          cmocka_unit_test(events_that_fit_stay_exact_beside_a_clock_that_gains),
          cmocka_unit_test(pinned_and_software_events_never_wait),
          cmocka_unit_test(only_a_set_that_can_lose_time_pays_for_a_clock))
