#!/usr/bin/env bats
# pretally list. tests/guest has it on a machine with a PMU, and on one without.
# shellcheck source=../lib/common.bash
source "$BATS_TEST_DIRNAME/../lib/common.bash"

@test "each event has a description, and says whether it opens" {
    run -0 pretally list
    grep -E '^  page-faults, faults +(yes|user only) +Page faults' <<<"$output"
    grep -E '^  ipc +.+ task-clock, cycles, instructions$' <<<"$output"
    grep -E '^  LLC-load-misses +.+ Loads that missed the last-level cache$' <<<"$output"
    assert_equal "$(pretally list --format json | jq '[.events[] |
        select(.kind != "native" and .description == "")] | length')" 0
}

@test "what list says of an event is what a run finds" {
    for name in page-faults context-switches cycles node-prefetches; do
        pretally run -q -o $name -e $name true
        assert_equal "$(pretally list --format json $name | jq ".events[] | select(.name == \"$name\").opens")" \
            "$(report_value '.total.events[].status | IN("not supported", "not permitted") | not' $name)"
    done
}

@test "a pattern is part of a name, an alias or a description, a glob, or a kind" {
    assert_equal "$(pretally list --names MINOR-f | xargs)" "os minor-faults"
    assert_equal "$(pretally list --names idle-cycles-b)" stalled-cycles-backend
    assert_equal "$(pretally list --names 'waited for a disk')" major-faults
    assert_equal "$(pretally list --names 'm??or-*' | xargs)" "minor-faults major-faults"
    assert_equal "$(pretally list --names preset | head -n 5 | xargs)" "ipc cache branch tlb os"
}

@test "no match is status 1, with the nearest name" {
    run -1 pretally list brnach-misses
    assert_contains "$output" "no event matches 'brnach-misses'; did you mean 'branch-misses'?"
    run -2 pretally list one two
    run -2 pretally list --format jsno
    assert_contains "$output" "did you mean 'json'?"
}

@test "the config's presets are listed, as text" {
    printf '[presets]\nipc = faults\nodd = faults, \033[31m\n' >config
    run -0 pretally list -c config preset
    assert_equal "$(grep -c '^  ipc ' <<<"$output")" 1
    grep -E '^  ipc +yes +faults$' <<<"$output"
    grep -E '^  odd +1 of 2 +faults, \\x1b' <<<"$output"
}

@test "a CPU's own events come with their masks, and every name that is listed resolves" {
    [[ $(uname -m) == x86_64 ]] || skip "libpfm4 has Skylake's tables only on x86"
    export LIBPFM_FORCE_PMU=skl
    pretally list near_call | grep -E '^  BR_INST_RETIRED:NEAR_CALL .* near calls'
    pretally list --format json >all
    assert_equal "$(jq '[.events[] | select(.kind == "native")] | length > 300' all)" true
    assert_equal "$(jq '.events | any(.here == "incomplete" and .name == "CYCLE_ACTIVITY")' all)" true
    assert_equal "$(jq '.events | any(.here == "incomplete" and .kind != "pmu" and
        (.kind != "native" or (.name | test("^(BR_|L2_|MEM_).*:"))))' all)" false
}

@test "under a seccomp filter nothing opens, even where the filter kills" {
    for filter in refuses_counters kills_for_counters; do
        run -0 "$PROGRAMS/host_habits" $filter "$BUILD/pretally" list task-clock
        grep -E '^  task-clock +not permitted' <<<"$output"
        run -1 "$PROGRAMS/host_habits" $filter "$BUILD/pretally" list --available
        assert_contains "$output" "none of these events opens here"
    done
}
