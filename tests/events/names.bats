#!/usr/bin/env bats
# Events as people write them, on this machine's kernel.
# shellcheck source=../lib/common.bash
source "$BATS_TEST_DIRNAME/../lib/common.bash"

# One of libpfm4's names that every machine has.
NATIVE=PERF_COUNT_SW_PAGE_FAULTS

@test "every spelling of page faults counts the same, and keeps its name" {
    local names=(page-faults:u Faults:u 'software/config=2,period=9/u' "$NATIVE:u" mine)
    preloaded PRETALLY_EVENTS="{${names[0]}, ${names[1]}},${names[2]},${names[3]},faults/name=mine/u" \
        "$PROGRAMS/pages" 3000
    assert_equal "$(report_value '.total.events | keys_unsorted | join(" ")')" "${names[*]}"
    assert_equal "$(report_value '.total.events | map(.value / 100 | floor) | unique')" "[30]"
}

@test "a breakpoint counts each write, and one too many is not counted" {
    require_program perf
    perf stat -x, -e mem:0x10000000:w:u "$PROGRAMS/watched" 7 2>&1 | grep '^7,' ||
        skip "perf stat counts no breakpoints on this machine"
    pretally run -q -e mem:0x10000000/4:w:u,mem:0x10000008:w:u "$PROGRAMS/watched" 123
    assert_equal "$(report_value '.total.events | map(.value)')" "[123,0]"
    run -0 pretally run -e "$(seq -s, -f 'mem:%.0f:w:u' 4096 8 4256)" true
    assert_contains "$output" "not counted (no counter was free)"
}

@test "a preset in the config extends a built-in one" {
    printf '[presets]\nos = os, alignment-faults\nMine = OS:u\n' >config
    pretally run -q -c config -e mine true
    assert_equal "$(report_value '.total.events | keys_unsorted | [first, last, length]')" \
        '["task-clock:u","alignment-faults:u",7]'
}

@test "run and env refuse a mistyped event before anything starts, and suggest the nearest" {
    run -2 pretally run -e task-clock,instrutions touch started
    assert_contains "$output" "event 'instrutions': there is no such event; did you mean 'instructions'?"
    [[ ! -e started && ! -e pretally.out ]]
    run -2 --separate-stderr pretally env -e LLC-load-mises
    [[ -z $output ]]
    # shellcheck disable=SC2154
    assert_contains "$stderr" "did you mean 'LLC-load-misses'?"
}

@test "a name from perf's tables for AMD gets libpfm4's, or else the way to the list" {
    [[ $(uname -m) == x86_64 ]] || skip "this libpfm4 has no x86 tables"
    export LIBPFM_FORCE_PMU=amd64_fam19h_zen3
    run -2 pretally env -e ex_ret_instr
    assert_contains "$output" "did you mean 'RETIRED_INSTRUCTIONS', as libpfm4 names it?"
    run -2 pretally env -e ls_dc_accesses
    assert_equal "$(grep -c 'pretally list' <<<"$output")" 1
    assert_lacks "$output" "did you mean"
}

@test "an event in two groups joins the leader of each" {
    strace -qq -e trace=perf_event_open -o calls -E LD_PRELOAD="$SHIM" \
        -E PRETALLY_EVENTS='{faults,cpu-clock}:u,{faults,minor-faults}:u' "$PROGRAMS/pages" 1000
    assert_equal "$(grep -c -- '-1, -1, PERF_FLAG' calls) of $(wc -l <calls)" "2 of 4"
    assert_equal "$(report_value '.total.events | [.["faults:u", "faults:u#2"].value / 100 | floor]')" \
        "[10,10]"
}

@test "under bare LD_PRELOAD a mistyped event costs one warning, and the others count" {
    run -0 preloaded PRETALLY_EVENTS=page-falts,page-faults sh -c "$PROGRAMS/pages 500; true"
    assert_equal "$output" \
        "pretally: event 'page-falts': there is no such event; did you mean 'page-faults'?"
    assert_equal "$(report_value '.total.events["page-falts"].status')" "not supported"
    assert_between "$(event_total page-faults)" 500 900
}

@test "64 events count, and 65 are refused" {
    events=$(seq -s, -f 'faults/name=f%.0f/u' 64)
    pretally run -q -e "$events" "$PROGRAMS/pages" 1000
    assert_equal "$(report_value '.total.events | map(select(.value >= 1000)) | length')" 64
    run -2 pretally run -e "$events,cs" true
    assert_contains "$output" "more than 64 events, from 'cs' on; count them in several runs"
}

# libpfm_loads COMMAND...: how many of its processes load libpfm4.
libpfm_loads() {
    strace -f -qq -z -e trace=openat -o calls "$@" >&2 || fail "status $? from: $*" || return
    grep -c 'libpfm\.so' calls || true
}

@test "libpfm4 is loaded once for a whole run, and never for perf's names" {
    local job=(sh -c "for i in 1 2 3; do $PROGRAMS/pages 1000; done")
    assert_equal "$(libpfm_loads pretally run -q -o run -e $NATIVE "${job[@]}")" 1
    mapfile -t variables < <(output_of pretally env --format plain -o env -e $NATIVE)
    assert_equal "$(libpfm_loads env "${variables[@]}" "${job[@]}")" 0
    assert_equal "$(libpfm_loads env LD_PRELOAD="$SHIM" PRETALLY_DIR=bare PRETALLY_EVENTS=$NATIVE \
        "${job[@]}")" 1
    assert_equal "$(libpfm_loads env LD_PRELOAD="$SHIM" PRETALLY_EVENTS=os,ipc,LLC,r8 "${job[@]}")" 0
    for folder in run env bare; do
        assert_between "$(event_total $NATIVE $folder)" 3000 3600
    done
}

@test "codes that env resolved on another machine are resolved again" {
    mapfile -t variables < <(output_of pretally env --format plain -e $NATIVE | sed 's/machine=[0-9a-f]*/machine=1/')
    assert_equal "$(libpfm_loads env "${variables[@]}" "$PROGRAMS/pages" 1000)" 1
    assert_between "$(event_total $NATIVE)" 1000 1100
}

@test "a metric of the config travels with the records, and one that lacks an input is absent" {
    printf '[metrics]\nkilo = page-faults / 1e3\nlacking = 0 * "no/such/"\n' >config
    pretally run -q -c config -e faults "$PROGRAMS/pages" 5000
    assert_equal "$(report_value '.total.metrics | map_values(floor)')" '{"kilo":5}'
    assert_contains "$(pretally report)" "lacking needs no/such/, which was not recorded"
    printf '[metrics]\nbroken = faults / (2\n' >config
    run -2 pretally run -c config true
    assert_contains "$output" "the metric 'broken' under [metrics]: expected ')' at the end"
}

@test "a name with a bar is refused, and not taken for a tracepoint" {
    run -2 pretally run -e 'sched:switch|x' -- true
    assert_contains "$output" "sched:switch|x"
}
