/* CPUs with several types of core, as their sysfs trees describe them. */
#include "core/events/event_hybrid.h"
#include "made_up_sysfs.h"
#include "reported_set.h"
#include "stat/stat_plan.h"
#include "unit.h"

#define EVENT_FIELD "format/event=config:0-15\n"
#define ARM_EVENTS EVENT_FIELD "events/cpu_cycles=event=0x11\nevents/inst_retired=event=0x08\n"

__attribute__((constructor)) static void make_machines(void)
{
    sysfs_add_pmu("intel", "cpu_core",
                  EVENT_FIELD "type=4\ncpus=0-7\nevents/slots=event=0x400\n"
                              "events/topdown-retiring=event=0x8000");
    sysfs_add_pmu("intel", "cpu_atom",
                  EVENT_FIELD "type=10\ncpus=8-15\nevents/topdown-retiring=event=0xc2");
    sysfs_add_pmu("intel", "msr", EVENT_FIELD "type=12\nevents/tsc=event=0");
    sysfs_add_pmu("arm", "armv8_a53", ARM_EVENTS "type=8\ncpus=0-3");
    sysfs_add_pmu("arm", "armv8_a72", ARM_EVENTS "type=9\ncpus=4-5\nevents/inst_spec=event=0x1b");
    sysfs_add_pmu("uniform", "armv8_a53", ARM_EVENTS "type=8\ncpus=0-3");
    sysfs_add_pmu("uniform", "armv8_offline", ARM_EVENTS "type=9\ncpus=");
}

static const char *plan_in(const char *tree, const char *list)
{
    const struct resolved *resolved = resolve_in(tree, list, NULL);
    assert_string_equal(resolved->why, "");
    return describe_plan(&resolved->plan);
}

TEST(a_generic_event_is_opened_on_each_core_pmu)
{
    assert_string_equal(
        plan_in("intel", "instructions,cs"),
        "instructions 0:a00000001@cpu_atom instructions 0:400000001@cpu_core cs 1:3");
    assert_string_equal(plan_in("intel", "LLC"),
                        "LLC 3:a00000002@cpu_atom LLC 3:400000002@cpu_core");
    assert_string_equal(plan_in("intel", "rc0"), "rc0 10:c0@cpu_atom rc0 4:c0@cpu_core");
    assert_string_equal(plan_in("uniform", "cycles,r8"), "cycles 0:0 r8 4:8");
}

TEST(big_little_uses_the_pmus_own_codes_which_older_kernels_take)
{
    assert_string_equal(plan_in("arm", "cycles"), "cycles 8:11@armv8_a53 cycles 9:11@armv8_a72");
    assert_string_equal(plan_in("arm", "INST_RETIRED"),
                        "INST_RETIRED 8:8@armv8_a53 INST_RETIRED 9:8@armv8_a72");
    assert_string_equal(plan_in("arm", "branches"),
                        "branches 0:800000004@armv8_a53 branches 0:900000004@armv8_a72");
}

TEST(an_alias_has_its_own_code_on_each_core_type)
{
    assert_string_equal(plan_in("intel", "topdown-retiring"),
                        "slots 4:400@cpu_core! topdown-retiring 10:c2@cpu_atom "
                        "topdown-retiring 4:8000@cpu_core");
    assert_string_equal(plan_in("intel", "slots,tsc"), "slots 4:400@cpu_core! tsc 12:0");
}

TEST(naming_a_pmu_keeps_the_event_on_its_cores)
{
    assert_string_equal(plan_in("intel", "cpu_atom/cycles/,cpu_core/event=1/"),
                        "cpu_atom/cycles/ 0:a00000000@cpu_atom! cpu_core/event=1/ 4:1@cpu_core!");
    assert_string_equal(plan_in("arm", "armv8_a72/cycles/"), "armv8_a72/cycles/ 9:11@armv8_a72!");
}

static const char *plan_for_type(const char *tree, const char *list, const char *cpu_type)
{
    struct event_plan plan = resolve_in(tree, list, NULL)->plan;
    stat_plan_keep_core_type(&plan, stat_plan_core_pmu(cpu_type, scratch_path(tree)));
    return describe_plan(&plan);
}

TEST(cputype_keeps_one_part_of_each_event_that_has_several)
{
    assert_string_equal(plan_for_type("intel", "instructions,cs,cpu_core/event=1/", "atom"),
                        "instructions 0:a00000001@cpu_atom! cs 1:3 "
                        "cpu_core/event=1/ 4:1@cpu_core!");
    assert_string_equal(plan_for_type("intel", "cycles", "cpu_core"),
                        "cycles 0:400000000@cpu_core!");
    assert_string_equal(plan_for_type("arm", "cycles", "armv8_a72"), "cycles 9:11@armv8_a72!");
}

TEST(an_arm_event_that_no_core_implements_is_not_opened)
{
    static const struct {
        const char *tree, *codes;
        uint64_t config;
        enum event_problem problem;
    } cases[] = {{"uniform", "x 4:8", 8, EVENT_FINE},
                 {"uniform", "x 4:3", 3, EVENT_NOT_IMPLEMENTED},
                 {"arm", "x 8:8@armv8_a53 x 9:8@armv8_a72", 8, EVENT_FINE},
                 {"arm", "x 9:1b@armv8_a72!", 0x1b, EVENT_FINE},
                 {"arm", "x 4:3", 3, EVENT_NOT_IMPLEMENTED},
                 {"intel", "x 4:3@cpu_core!", 3, EVENT_FINE}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        char memory[256];
        struct event_sources sources = {&(struct arena){memory, memory + sizeof memory}, NULL,
                                        scratch_path(cases[i].tree)};
        struct event_meaning from_libpfm = {
            .code = {"x", .type = PERF_TYPE_RAW, .config = {cases[i].config}}};
        struct event_plan plan = {0};
        event_plan_add(&plan, &from_libpfm, &(struct event_lookup){.sources = &sources});
        assert_string_equal(describe_plan(&plan), cases[i].codes);
        assert_int_equal(plan.codes[0].problem, cases[i].problem);
    }
}

static struct cell reported(const char *event, struct raw_count first, struct raw_count second)
{
    struct counter counters[] = {{.count = first}, {.count = second}};
    struct counter_set set = {
        .plan = &resolve_in("intel", event, NULL)->plan, .counters = counters, .cpu_count = 1};
    const struct table *table = report_on_set(&set, "total")->table;
    assert_int_equal(table->events->len, 1);
    return table->total.sums.cells[0];
}

TEST(time_on_the_other_cores_is_no_multiplexing)
{
    const struct raw_count briefly = {100, 1010, 300}, mostly = {5000, 1000, 710};
    const struct raw_count never = {0, 1010, 0}, always = {7000, 1000, 1000};
    assert_cell(reported("cycles", briefly, mostly), STATUS_COUNTED, 5100);
    assert_cell(reported("cycles", never, always), STATUS_COUNTED, 7000);
    assert_cell(reported("cpu_atom/cycles/", briefly, never), STATUS_COUNTED, 100);
    assert_cell(reported("cpu_atom/cycles/", never, never), STATUS_NOT_COUNTED, 0);
}

TEST(real_multiplexing_is_still_scaled)
{
    const struct raw_count atom = {100, 1000, 100}, core = {900, 1000, 400}, never = {0, 1000, 0};
    assert_cell(reported("cycles", atom, core), STATUS_SCALED, 2000);
    assert_cell(reported("cycles", never, never), STATUS_NOT_COUNTED, 0);
}

RUN_TESTS(cmocka_unit_test(a_generic_event_is_opened_on_each_core_pmu),
          cmocka_unit_test(big_little_uses_the_pmus_own_codes_which_older_kernels_take),
          cmocka_unit_test(an_alias_has_its_own_code_on_each_core_type),
          cmocka_unit_test(naming_a_pmu_keeps_the_event_on_its_cores),
          cmocka_unit_test(cputype_keeps_one_part_of_each_event_that_has_several),
          cmocka_unit_test(an_arm_event_that_no_core_implements_is_not_opened),
          cmocka_unit_test(time_on_the_other_cores_is_no_multiplexing),
          cmocka_unit_test(real_multiplexing_is_still_scaled))
