#!/usr/bin/env bats
# Sampling on the overflow of a real counter, on arm64. The guest's files are gone when the reports
# are made, so every name comes from the records.
# shellcheck source=../lib/guest.bash
source "$BATS_TEST_DIRNAME/../lib/guest.bash"
# shellcheck source=../lib/stacks.bash
source "$BATS_TEST_DIRNAME/../lib/stacks.bash"

# QEMU interrupts on time only for its one cycle counter, so no other event may take that.
# On the default CPU, which is an ARMv8.0, a fork's stack is cut wherever it crosses a page.
setup_file() {
    guest_run "$BATS_FILE_TMPDIR/out" --program hot --program tiny_jit --program stacked \
        --program libhot.so --with pretally -- -cpu cortex-a76 <<'END'
export PRETALLY_EVENTS=instructions
as_user 'pretally run -q --sample -o refused -- hot first=1' 2>refused.log
echo 2 >/proc/sys/kernel/perf_event_paranoid
as_user 'pretally run -q --sample -o native -- hot first=300 fork second=100'
as_user 'pretally run -q --sample -o threads -- hot threads=40'
turn="load=large,jit.src:10 run=30 load=small,jit.src:20 run=10"
pretally run -q --sample=cycles:u -o jit -- tiny_jit jitdump $turn $turn $turn $turn $turn $turn
rm jit-*.dump
scenes="sorting=30 signalled=30 threaded=30 forked=30 opened=30 deep=30 realigned=30"
as_user "LD_LIBRARY_PATH=/usr/bin pretally run -q --stacks -o stacks -- stacked $scenes"
echo 0 >/proc/sys/kernel/perf_event_mlock_kb
as_user 'ulimit -l 16; pretally run -q --sample -o small -- hot first=50'
as_user 'ulimit -l 0; pretally run -q --sample -o none -- hot first=1' 2>none.log
echo 200 >/proc/sys/kernel/perf_event_max_sample_rate
pretally run -q --sample=cpu-clock -o limited -- hot first=50
END
}

setup() {
    common_setup
    cd "$BATS_FILE_TMPDIR/out" || return
}

@test "an ordinary user samples on cycles by default, across a fork" {
    assert_equal "$(report_value '[.rows[].key.event] | unique' --by symbol native)" '["cycles:u"]'
    assert_between "$(percent symbol first native)" 70 80
    assert_between "$(percent line "$(line_with "the second line" hot.c)" native)" 20 30
}

@test "the weights add up to the cycles, of which an instruction takes two" {
    assert_between $(($(report_value .total.weight --by symbol native) * 100 /
        (2 * $(event_total instructions native)))) 95 105
}

@test "every thread is sampled" {
    assert_equal "$(hot thread,symbol threads)" "worker in_thread | worker in_thread | worker in_thread"
}

@test "two methods at one address get their 75% and 25% of the cycles" {
    assert_between "$(percent symbol large jit)" 70 80
    assert_between "$(percent line jit.src:20 jit)" 20 30
}

@test "stacks need no frame pointers, through libc, a handler, a thread, a fork, dlopen and 150 frames" {
    assert_whole_scenes stacks
}

@test "where sampling is not permitted, run names the setting" {
    assert_contains "$(<refused.log)" "no samples on"
    assert_contains "$(<refused.log)" perf_event_paranoid
}

@test "with little locked memory the buffers shrink, and with none run names the remedy" {
    assert_equal "$(hot symbol small)" first
    assert_contains "$(<none.log)" "ulimit -l"
}

@test "the rate drops to the kernel's limit" {
    assert_equal "$(record_value 'map(select(.type == "sampling" and (.by_run | not)).rate_hz)' limited)" "[200]"
    assert_equal "$(hot symbol limited)" first
}
