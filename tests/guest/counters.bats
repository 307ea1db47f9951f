#!/usr/bin/env bats
# Exact counts from the arm64 shim, on the kernel's armv8_pmuv3 driver.
# shellcheck source=../lib/guest.bash
source "$BATS_TEST_DIRNAME/../lib/guest.bash"
# shellcheck source=../lib/known_counts.bash
source "$BATS_TEST_DIRNAME/../lib/known_counts.bash"

setup_file() {
    guest_run "$BATS_FILE_TMPDIR/out" --program instructions --program rust_harness \
        --with pretally --with perf \
        --file "$BATS_TEST_DIRNAME/known_counts.sh:/known_counts.sh" <"$BATS_TEST_DIRNAME/counters.sh"
}

setup() {
    common_setup
    cd "$BATS_FILE_TMPDIR/out" || return
}

@test "a loop of 2,000,000 more instructions reads 2,000,000 more, and twice the cycles" {
    assert_loops_add_up alone 1 20
    assert_near "$(added cycles:u alone)" 4000000 40
}

@test "the same across threads" {
    assert_loops_add_up threads 4 20
    assert_near "$(added cycles:u threads)" 16000000 40
}

@test "the same across fork, with each loop in its own process" {
    assert_loops_add_up fork 2 20
    assert_near "$(added cycles:u fork)" 8000000 40
    assert_equal "$(report_value '[.rows[].events["instructions:u"].value / 1e5 | floor]' \
        --by process fork-3)" "[30,30]"
}

@test "tests in threads have exact counts, and take no registers from their process" {
    assert_equal "$(report_value '[.rows[] | .events | .copy1.value / 1e5 | floor]' --by test \
        --sort key rust-tests)" "[40,20,0]"
    assert_equal "$(report_value '[.total, .rows[] | .events[].status] | unique | join(" ")' \
        --by test rust-tests)" counted
    assert_equal "$(report_value '.total.events.copy5.value / 1e5 | floor' rust-tests)" 60
}

@test "the same across exec" {
    assert_loops_add_up exec 2 20
    assert_near "$(added cycles:u exec)" 8000000 40
}

@test "a run's random ids leave no trace in the count" {
    for turn in 2 3 4 5 6; do
        assert_equal "$(event_total instructions:u again-$turn)" "$(event_total instructions:u again-1)"
    done
}

@test "a program that does nothing reads under 10,000 user instructions" {
    assert_between "$(event_total instructions:u nothing)" 1 9999
}

@test "the same in a group, and in a program that dies of a signal" {
    assert_loops_add_up group 1 20
    assert_loops_add_up signal 1 20
    assert_equal "$(record_value '.[-1] | [.reason, .signal]' signal-3)" '["signal",15]'
}

@test "libpfm4's names, raw codes and a PMU's terms count, under bare LD_PRELOAD and under run" {
    for kind in bare run; do
        for event in INST_RETIRED:u r8:u armv8_pmuv3/event=8,long=0/u armv8_pmuv3/inst_retired/u; do
            assert_near "$(added "$event" $kind)" 4000000 20
        done
        assert_near "$(added arm_ac57::CPU_CYCLES:u $kind)" 8000000 40
    done
}

@test "a native event that the CPU does not implement is not supported, where its raw code reads 0" {
    assert_equal "$(report_value '.total.events | map([.status, .value])' unimplemented)" \
        '[["not supported",null],["counted",0]]'
}

@test "twelve events on seven registers are scaled to within 1%, with their running share" {
    assert_crowd_is_scaled 12 200000000 2000000
    # The seventh register counts only cycles.
    assert_near "$(report_value '[.total.events[].running_share] | add * 100 | round' crowd-long)" 600 2
}

@test "an event that never ran is not counted" {
    assert_equal "$(report_value '[.total.events[] | select(.value == null).status] |
        [unique, length > 3]' crowd-short)" '[["not counted"],true]'
    assert_contains "$(pretally report crowd-short)" "an event never got a register"
}

@test "a pinned event is exact among others, and one that finds no register is not counted" {
    assert_near "$(event_total instructions:uD pinned)" 20000000 10000
    assert_contains "$(statuses pinned)" "copy7=scaled, instructions:uD=counted"
    assert_contains "$(statuses all-pinned)" "copy6=counted, copy7=not counted"
}

@test "a group that is too large loses its last member, unless it is weak" {
    assert_contains "$(statuses large-group)" "copy6=counted, copy7=not supported"
    assert_contains "$(pretally report large-group)" "its group is too large"
    assert_contains "$(statuses weak-group)" "copy6=scaled, copy7=scaled"
}

@test "an event in two groups is counted in each, at the same times as its partner" {
    assert_equal "$(report_value '.total.events | [.["instructions:u#2", "r8:u"]] |
        [map(.status), (.[0].value / .[1].value * 1e4 | round),
         (.[0].running_share / .[1].running_share * 1e4 | round)]' two-groups)" \
        '[["scaled","scaled"],10000,10000]'
    assert_near "$(event_total instructions:u two-groups)" 100000000 2000000
    assert_equal "$(grep '^[0-9]' stat-groups | cut -d, -f3 | xargs)" "cycles instructions cycles r8"
}

@test "the results agree with perf stat in the same guest" {
    # perf's count of the loader varies by a few dozen from run to run.
    assert_agrees_with_perf 200
    assert_near "$(stat_count stat-long)" "$(stat_count perf-long)" 5000
}

@test "metrics come from events of one level" {
    assert_equal "$(report_value '.total.metrics.instructions_per_cycle * 100 | round' alone-3)" 50
    assert_equal "$(report_value '.total.metrics' mixed-levels)" "{}"
}

@test "up to paranoid level 1, an ordinary user counts the kernel too" {
    for level in -1 0 1; do
        assert_equal "$(statuses "paranoid$level")" "page-faults=counted, cs=counted, \
instructions=counted, INST_RETIRED=counted, cycles:k=counted"
        assert_between "$(event_total cycles:k "paranoid$level")" 1000 2000000
    done
}

@test "at level 2, counts are named :u, and what would read a false 0 is not permitted" {
    assert_equal "$(statuses paranoid2)" "page-faults:u=counted, cs=not permitted, \
instructions:u=counted, INST_RETIRED:u=counted, cycles:k=not permitted"
    assert_between "$(event_total instructions:u paranoid2)" 2000000 2010000
    assert_contains "$(pretally report paranoid2)" "voluntary switches"
}

@test "at level 3, the report has times, faults, switches and memory from resource usage" {
    assert_equal "$(report_value '.total.events | map([.status, .value]) | unique' paranoid3)" \
        '[["not permitted",null]]'
    assert_equal "$(report_value '.total.usage | [.wall_ns, .cpu_ns, .minor_faults, .peak_rss_bytes,
        .voluntary_switches + 1] | all(. > 0)' paranoid3)" true
    assert_contains "$(pretally report paranoid3)" "come from resource usage, not from counters"
}

@test "tracepoints count exactly, by name and by wildcard, where tracefs can be read" {
    assert_equal "$(report_value '.total.events | map_values(.value)' tracepoints)" \
        '{"sched:sched_process_fork":3,"task:task_newtask":3}'
    assert_contains "$(pretally report no-tracefs)" "not supported (tracefs is not mounted)"
    assert_contains "$(pretally report closed-tracefs)" "not permitted (tracefs is not readable)"
    assert_contains "$(<mistyped-tracepoint)" "did you mean 'sched:sched_switch'?"
}

@test "list tells what opens, for root and for an ordinary user" {
    local filter='.events | INDEX(.name) | [.["instructions", "INST_RETIRED", "L1D_CACHE_REFILL",
        "armv8_pmuv3/cpu_cycles/", "context-switches", "cache"].here]'
    assert_equal "$(jq -c "$filter" list-root)" '["yes","yes","not supported","yes","yes","1 of 5"]'
    assert_equal "$(jq -c "$filter" list-user)" \
        '["user only","user only","not supported","user only","not permitted","1 of 5"]'
    grep -E '^  INST_RETIRED +yes +Instruction' list-text
    grep -E '^  sched:sched_switch +yes$' list-tracepoints
}

@test "doctor names the paranoid level, with its value and the remedy" {
    grep -E '^problem +permission +kernel.perf_event_paranoid is 3, and 2 or lower' doctor3
    grep 'try: sudo sysctl kernel.perf_event_paranoid=2' doctor3
    grep -E '^limit +permission +kernel.perf_event_paranoid is 2: only user space' doctor2
    assert_equal "$(tail -qn1 doctor3 doctor2 doctor1 | xargs)" "status 1 status 0 status 0"
    assert_equal "$(grep -v '^ok' doctor1)" "status 0"
    grep -E '^ok +libpfm4 +knows this CPU as .*A57' doctor1
}

@test "doctor's self-test counts known loops, alone and multiplexed, for an ordinary user" {
    assert_near "$(sed -n 's/^ok  *self-test  *a loop of 10000000 instructions:u reads //p' doctor2)" \
        10000000 1000
    grep -E '^ok +self-test +of 24 events at once, 24 were scaled, and the worst is off by [0-4]\.' doctor2
    assert_lacks "$(<doctor3)" self-test
}

@test "doctor names an event that opens and counts nothing" {
    grep -E '^limit +events +opened, but read 0 .*: r3$' doctor-crowd
}

@test "doctor names the NMI watchdog, too many events, and a setuid program" {
    grep -E '^limit +watchdog +kernel.nmi_watchdog is 1' doctor-watchdog
    grep 'try: sudo sysctl kernel.nmi_watchdog=0' doctor-watchdog
    grep -E '^limit +events +there are more than the PMU has registers' doctor-crowd
    grep -E '^problem +program +/tmp/setuid is setuid' doctor-setuid
}

@test "without libpfm4, generic and raw events still count, and doctor says what to install" {
    assert_equal "$(statuses no-libpfm)" \
        "instructions:u=counted, r8:u=counted, L1D_CACHE=not supported"
    grep 'try: install the package libpfm4' doctor-no-libpfm
}
