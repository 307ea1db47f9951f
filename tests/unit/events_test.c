#include "core/events/event_abbreviation.h"
#include "made_up_sysfs.h"
#include "unit.h"

#include <linux/hw_breakpoint.h>
#include <stdlib.h>

#define USER_ONLY (EVENT_LEVELS_CHOSEN | EVENT_NO_KERNEL | EVENT_NO_HYPERVISOR)
#define KERNEL_ONLY (EVENT_LEVELS_CHOSEN | EVENT_NO_USER | EVENT_NO_HYPERVISOR)
#define BOTH_LEVELS (EVENT_LEVELS_CHOSEN | EVENT_NO_HYPERVISOR)

/* A Skylake, whatever this machine is. libpfm4 reads the variable when it is first used. */
__attribute__((constructor)) static void make_machine(void)
{
    setenv("LIBPFM_FORCE_PMU", "skl", 1);
    sysfs_add_pmu("sys", "cpu",
                  "type=4\nformat/event=config:0-7,32-35\nformat/umask=config:8-15\n"
                  "format/inv=config:23\nformat/ldlat=config1:0-15\n"
                  "events/mem-loads=event=0xcd,umask=0x1,ldlat=3");
    sysfs_add_pmu("sys", "power",
                  "type=11\ncpumask=0\nformat/event=config:0-7\nevents/energy-pkg=event=0x02");
    sysfs_add_pmu("sys", "software", "type=1");
    sysfs_add_tracepoint("sys", "sched", "sched_switch", "16");
    sysfs_add_tracepoint("sys", "sched", "sched_wakeup", "17");
    sysfs_add_tracepoint("sys", "syscalls", "sys_enter_read", "18");
    sysfs_add_tracepoint("sys", "odd", "keep", "19");
}

static const struct event_plan *plan_with(const char *list, const char *presets)
{
    const struct resolved *resolved = resolve_in("sys", list, presets);
    if (!resolved->good)
        fail_msg("%s", resolved->why);
    return &resolved->plan;
}

static const struct event_code *code_of(const char *list)
{
    return plan_with(list, NULL)->codes;
}

#define assert_plan(list, expected) \
    assert_string_equal(describe_plan(plan_with(list, NULL)), expected)

static void assert_refused(const char *list, const char *reason)
{
    const struct resolved *resolved = resolve_in("sys", list, "a=b\nb=a\nmine=cs\n");
    assert_false(resolved->good);
    assert_contains(resolved->why, reason);
}

TEST(perfs_names_and_aliases_need_no_lookup)
{
    assert_plan("cs, faults ,,Migrations,", "cs 1:3 faults 1:2 Migrations 1:4");
    assert_false(plan_with("os", NULL)->looked_up);
    assert_plan("cpu-cycles,branches,r1a8,r0xC0",
                "cpu-cycles 0:0 branches 0:4 r1a8 4:1a8 r0xC0 4:c0");
    assert_plan("LLC-load,LLC,l1d-write-miss", "LLC-load 3:2 LLC 3:2 l1d-write-miss 3:10100");
    assert_plan("dTLB-misses-prefetch,branch-loads",
                "dTLB-misses-prefetch 3:10203 branch-loads 3:5");
}

TEST(modifiers_add_up)
{
    assert_int_equal(code_of("cycles:u")->flags, USER_ONLY);
    assert_int_equal(code_of("cycles:ku")->flags, BOTH_LEVELS);
    assert_int_equal(code_of("cycles:u:k")->flags, BOTH_LEVELS);
    assert_int_equal(code_of("cycles:DppS")->flags, EVENT_PINNED | EVENT_PRECISE);
    assert_int_equal(code_of("cycles:HWe")->flags,
                     EVENT_NO_GUEST | EVENT_GUESTS_CHOSEN | EVENT_WEAK_GROUP | EVENT_EXCLUSIVE);
    assert_int_equal(code_of("{cpu/event=1/k}:u")->flags, BOTH_LEVELS);
}

TEST(terms_are_spread_over_their_bits)
{
    assert_plan("cpu/event=0x1c0,umask=2,inv/,cs",
                "cpu/event=0x1c0,umask=2,inv/ 4:1008002c0 cs 1:3");
    assert_plan("cpu/config=7,period=100,name='a.b'/u", "a.b 4:7");
    assert_plan("cpu/r1a8/,cpu/cycles/,software/cs/",
                "cpu/r1a8/ 4:1a8 cpu/cycles/ 0:0 software/cs/ 1:3");
    assert_int_equal(code_of("cpu/mem-loads,ldlat=30/")->config[1], 30);
    assert_int_equal(code_of("cpu/event=1/k")->flags, KERNEL_ONLY);
    assert_plan("instructions/name=work,period=9/u", "work 0:1");
}

TEST(a_pmus_alias_may_stand_alone)
{
    assert_plan("mem-loads:u,ENERGY-PKG", "mem-loads:u 4:1cd ENERGY-PKG 11:2");
    assert_int_equal(code_of("mem-loads:u")->flags, USER_ONLY);
    assert_int_equal(code_of("energy-pkg")->flags, EVENT_UNCORE);
}

TEST(tracepoints_take_wildcards_and_modifiers)
{
    assert_plan("sched:sched_switch,odd:keep", "sched:sched_switch 2:10 odd:keep 2:13");
    assert_int_equal(code_of("odd:keep")->flags, EVENT_KERNEL_ONLY);
    assert_int_equal(code_of("syscalls:sys_enter_read:u")->flags, USER_ONLY);
    assert_plan("s*:*read:u", "syscalls:sys_enter_read:u 2:12");
    assert_int_equal(plan_with("sched:*", NULL)->count, 2);
}

TEST(breakpoints_have_a_length_and_an_access)
{
    const struct event_code *codes = code_of("mem:0x1000/8:w:u,mem:4096");
    assert_int_equal(codes[0].config[1], 0x1000);
    assert_int_equal(codes[0].config[2], 8);
    assert_int_equal(codes[0].breakpoint_type, HW_BREAKPOINT_W);
    assert_int_equal(codes[0].flags, USER_ONLY);
    assert_int_equal(codes[1].breakpoint_type, HW_BREAKPOINT_RW);
}

TEST(groups_pass_their_modifiers_on)
{
    const struct event_plan *plan = plan_with("{cycles:u,cpu/event=1,inv/}:u,cs,os{faults}", NULL);
    assert_string_equal(describe_plan(plan),
                        "cycles:u 0:0 cpu/event=1,inv/:u 4:800001 cs 1:3 faults 1:2");
    assert_true(plan->codes[0].group && plan->codes[0].group == plan->codes[1].group);
    assert_int_equal(plan->codes[2].group, 0);
    assert_true(plan->codes[3].group && plan->codes[3].group != plan->codes[0].group);
}

TEST(each_group_has_its_own_counter_of_an_event)
{
    const struct event_plan *plan = plan_with("{cs,r1},{cs,r2,cs},cs,{r3,cs}", NULL);
    assert_string_equal(describe_plan(plan), "cs 1:3 r1 4:1 cs#2 1:3 r2 4:2 r3 4:3 cs#3 1:3");
    for (size_t i = 0; i < plan->count; i++)
        assert_int_equal(plan->codes[i].group, i / 2 + 1);
}

TEST(a_vendors_short_words_stand_for_libpfm4s_long_ones)
{
    static const struct {
        const char *name, *full;
        bool matches;
    } cases[] = {{"ex_ret_instr", "RETIRED_INSTRUCTIONS", true},
                 {"ex_ret_ops", "RETIRED_OPS", true},
                 {"ex_ret_ops", "RETIRED_SSE_AVX_OPS", false},
                 {"ex_ret_brn_misp", "RETIRED_INSTRUCTIONS", false},
                 {"ex_instr", "INSTRUCTIONS", false}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_int_equal(event_name_abbreviates(span_of(cases[i].name), span_of(cases[i].full)),
                         cases[i].matches);
}

TEST(nothing_far_fetched_is_suggested)
{
    static const char *const names[] = {"ex_ret_instr", "ls_dc_accesses", "tma_retiring", "energy",
                                        "xyzzy"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const struct resolved *resolved = resolve_in("sys", names[i], NULL);
        assert_contains(resolved->why, "`pretally list");
        assert_null(strstr(resolved->why, "did you mean"));
    }
}

TEST(libpfm4_has_masks_and_modifiers_and_takes_perfs_too)
{
#if !defined(__x86_64__)
    print_message("# this libpfm4 has no x86 tables\n");
    skip();
#endif
    assert_int_equal(code_of("BR_INST_RETIRED:NEAR_CALL")->config[0] & 0xffff, 0x02c4);
    assert_int_equal(code_of("skl::br_inst_retired.near_call")->config[0] & 0xffff, 0x02c4);
    assert_int_equal(code_of("cpu/br_inst_retired.near_call/")->config[0] & 0xffff, 0x02c4);
    assert_int_equal(code_of("L1D:REPLACEMENT")->config[0] & 0xffff, 0x0151);
    assert_int_equal(code_of("UOPS_ISSUED:ANY:c=2:i")->config[0] >> 23, 2 << 1 | 1);
    assert_int_equal(code_of("UOPS_ISSUED:ANY:u:c=2")->flags, USER_ONLY);
    assert_int_equal(code_of("UOPS_ISSUED:ANY:u:k")->flags, 0);
    assert_int_equal(code_of("UOPS_ISSUED:ANY:c=1:e")->flags, 0);
    assert_int_equal(code_of("UOPS_ISSUED:ANY:kD")->flags, KERNEL_ONLY | EVENT_PINNED);
    assert_refused("BR_INST_RETIRED:NEAR_CAL", "did you mean 'BR_INST_RETIRED:NEAR_CALL'?");
    assert_refused("BR_INST_RETIRD:NEAR_CALL", "did you mean 'BR_INST_RETIRED:NEAR_CALL'?");
    assert_refused("CYCLE_ACTIVITY", "it needs a mask, as in 'CYCLE_ACTIVITY:");
    assert_refused("inst_retired.any", "did you mean 'INST_RETIRED:ANY_P'?");
    assert_refused("l2_rqsts.unheard_of", "`pretally list l2_rqsts` shows its masks");
    assert_refused("ex_ret_instr", "`pretally list native` shows this CPU's own events");
}

TEST(presets_nest_and_can_be_extended)
{
    assert_plan("IPC:u,cycles:u", "task-clock:u 1:1 cycles:u 0:0 instructions:u 0:1");
    static const char *const built_in[] = {"ipc", "cache", "branch", "tlb", "os"};
    for (size_t i = 0; i < G_N_ELEMENTS(built_in); i++)
        assert_in_range(plan_with(built_in[i], NULL)->count, 3, 6);
    assert_string_equal(describe_plan(plan_with("llc", "llc=ipc,LLC-loads\nipc=cs\n")),
                        "cs 1:3 LLC-loads 3:2");
    assert_string_equal(describe_plan(plan_with("ipc", "ipc=ipc,cs\n")),
                        "task-clock 1:1 cycles 0:0 instructions 0:1 cs 1:3");
}

TEST(a_mistake_is_named_with_its_remedy)
{
    static const char *const cases[][2] = {
        {"cs,cycels:u", "event 'cycels:u': there is no such event; did you mean 'cycles'?"},
        {"LLC-lod-misses", "did you mean 'LLC-load-misses'?"},
        {"mien", "did you mean 'mine'?"},
        {"mem-laods", "did you mean 'mem-loads'?"},
        {"sched:sched_swich", "did you mean 'sched:sched_switch'?"},
        {"shed:sched_switch", "did you mean 'sched:sched_switch'?"},
        {"sched:nothing*", "there is no such event"},
        {"cycles:x", "unknown modifier"},
        {"cycles instructions", "put commas between events"},
        {"duration_time", "every record has wall_ns"},
        {"cpu/evnt=1/", "no term 'evnt'; did you mean 'event'?"},
        {"cpu/umask=256/", "does not fit its bits, config:8-15"},
        {"cpu/umask=/", "needs a number"},
        {"cpu/event=1,cs", "write it as pmu/term=1,term=2/"},
        {"powr/energy-pkg/", "no such PMU; did you mean 'power'?"},
        {"power/cycles/", "no term 'cycles'"},
        {"cycles/inv/", "these terms need a PMU"},
        {"cs,faults/name=cs/", "another event has that name"},
        {"faults/name=a|b/", "without '|'"},
        {"mem:here", "mem:ADDRESS"},
        {"{cs,faults", "write it as {event,event}"},
        {"{cs,{faults}}", "no group inside"},
        {"a", "in a circle"},
        {" , ", "names no event"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(cases[i][0], cases[i][1]);
}

TEST(what_only_this_machine_lacks_is_no_mistake)
{
    assert_int_equal(code_of("cpu_atom/event=1/")->problem, EVENT_NO_SUCH_PMU);
    assert_int_equal(code_of("topdown")->problem, EVENT_NOT_IMPLEMENTED);
    assert_int_equal(code_of("arm_spe_0//")->problem, EVENT_NO_SUCH_PMU);
    const struct resolved *resolved = resolve_in("empty", "sched:sched_switch", NULL);
    assert_true(resolved->good);
    assert_int_equal(resolved->plan.codes[0].problem, EVENT_NO_TRACEFS);
}

TEST(the_65th_event_is_refused)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (int i = 1; i <= EVENTS_LIMIT; i++)
        g_string_append_printf(list, "r%d,r%d,", i, i);
    assert_int_equal(plan_with(list->str, NULL)->count, EVENTS_LIMIT);
    assert_refused(g_string_append(list, "cs")->str, "more than 64 events, from 'cs' on");
}

TEST(any_list_gives_a_plan_that_survives_the_handoff)
{
    static const char *const parts[] = {"cs", "cpu", "/",     ",",   ":",    "u",      "{",
                                        "}",  "ipc", "name=", "r12", "mem:", "event=", "7"};
    static struct event_plan copy;
    static char memory[1 << 16];
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int good = 0;
    for (int turn = 0; turn < 300; turn++) {
        g_autoptr(GString) list = g_string_new(NULL);
        for (int left = g_rand_int_range(random, 1, 5); left > 0; left--)
            g_string_append(list, parts[g_rand_int_range(random, 0, G_N_ELEMENTS(parts))]);
        const struct resolved *resolved = resolve_in("sys", list->str, NULL);
        assert_int_equal(resolved->good, resolved->why[0] == '\0');
        good += resolved->good;
        struct arena arena = {memory, memory + sizeof memory};
        event_plan_decode(&copy, event_plan_encode(&resolved->plan, &arena), &arena);
        assert_string_equal(describe_plan(&copy), describe_plan(&resolved->plan));
    }
    assert_true(good > 10);
}

RUN_TESTS(cmocka_unit_test(perfs_names_and_aliases_need_no_lookup),
          cmocka_unit_test(modifiers_add_up), cmocka_unit_test(terms_are_spread_over_their_bits),
          cmocka_unit_test(a_pmus_alias_may_stand_alone),
          cmocka_unit_test(tracepoints_take_wildcards_and_modifiers),
          cmocka_unit_test(breakpoints_have_a_length_and_an_access),
          cmocka_unit_test(groups_pass_their_modifiers_on),
          cmocka_unit_test(each_group_has_its_own_counter_of_an_event),
          cmocka_unit_test(a_vendors_short_words_stand_for_libpfm4s_long_ones),
          cmocka_unit_test(nothing_far_fetched_is_suggested),
          cmocka_unit_test(libpfm4_has_masks_and_modifiers_and_takes_perfs_too),
          cmocka_unit_test(presets_nest_and_can_be_extended),
          cmocka_unit_test(a_mistake_is_named_with_its_remedy),
          cmocka_unit_test(what_only_this_machine_lacks_is_no_mistake),
          cmocka_unit_test(the_65th_event_is_refused),
          cmocka_unit_test(any_list_gives_a_plan_that_survives_the_handoff))
