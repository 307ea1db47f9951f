#!/usr/bin/env bats
# The guest's known counts, on this machine's own PMU. Real CPUs count each interrupt and fault as
# an instruction or so, and change speed while events take turns, so the bounds are wider.
# shellcheck source=../lib/common.bash
source "$BATS_TEST_DIRNAME/../lib/common.bash"
# shellcheck source=../lib/known_counts.bash
source "$BATS_TEST_DIRNAME/../lib/known_counts.bash"

# More than any PMU has registers.
CROWD=32
LONG_LOOP=6000000000

setup_file() {
    unset "${!PRETALLY_@}" LD_PRELOAD
    export LC_ALL=C.UTF-8
    cd "$BATS_FILE_TMPDIR" || return
    perf stat -x, -o trial -e instructions:u true || return 0
    (($(stat_count trial) > 0)) || return 0
    SHIM=$SHIM PATH=$PROGRAMS:$PATH sh -e "$BATS_TEST_DIRNAME/known_counts.sh" $CROWD $LONG_LOOP
}

setup() {
    common_setup
    cd "$BATS_FILE_TMPDIR" || return
    require_program perf
    [[ -d nothing ]] || skip "perf stat counts no instructions on this machine"
}

@test "a longer loop reads as many more, alone and across threads, fork, exec and a signal" {
    for kind in alone:1 threads:4 fork:2 exec:2 signal:1 group:1; do
        assert_loops_add_up "${kind%:*}" "${kind#*:}" 10000
    done
}

@test "the shim's own work stays outside the count" {
    assert_between "$(event_total instructions:u nothing)" 1 20000
}

@test "more events than registers are scaled" {
    assert_crowd_is_scaled $CROWD $LONG_LOOP $((LONG_LOOP / 2))
}

@test "doctor's self-test passes" {
    run -0 pretally doctor -e instructions:u
    grep -E '^ok +self-test +a loop of' <<<"$output"
}

@test "the results agree with perf stat" {
    assert_agrees_with_perf 20000
}
