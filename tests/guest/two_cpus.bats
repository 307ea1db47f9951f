#!/usr/bin/env bats
# Counts that are split by CPU or thread, on a PMU with too few registers and a CPU that libpfm4
# does not know. An idle CPU's few instructions leak into the other's counts.
# shellcheck source=../lib/guest.bash
source "$BATS_TEST_DIRNAME/../lib/guest.bash"
# shellcheck source=../lib/known_counts.bash
source "$BATS_TEST_DIRNAME/../lib/known_counts.bash"

setup_file() {
    guest_run "$BATS_FILE_TMPDIR/out" --program instructions --with pretally -- \
        -cpu cortex-a35 -smp 2 <<'END'
crowd=$(seq -s, 12 | sed 's|[0-9][0-9]*|instructions/name=copy&/u|g')
taskset 1 pretally run -q -o few --split cpu -e instructions:u,INST_RETIRED:u instructions 20000000 cpu1
taskset 1 pretally run -q -o crowd --split cpu -e "$crowd" instructions 150000000 cpu1
taskset 1 pretally run -q -o threads --split thread -e "$crowd" instructions 100000000 threads
taskset 1 pretally run -q -o relay --split cpu -e "$crowd" instructions 40000000 relay
pretally doctor >doctor || test $? = 1
pretally env -e L1D_CACHE_REFILL 2>refusal || test $? = 2
END
}

setup() {
    common_setup
    cd "$BATS_FILE_TMPDIR/out" || return
}

# assert_all_near FILTER TRUTH TOLERANCE [ARGUMENT]...: for each of a row's twelve events.
assert_all_near() {
    local values value
    values=$(report_value "$1"'.events[] | select(.status == "scaled").value' "${@:4}")
    assert_equal "$(wc -w <<<"$values")" 12
    for value in $values; do
        assert_near "$value" "$2" "$3"
    done
}

@test "time on the other CPU is not taken for multiplexing" {
    assert_equal "$(report_value '.rows | map([.key.cpu, (.events[] | .status, (.value / 1e6 | floor))]) |
        sort' --by cpu few)" '[[0,"counted",20,"counted",20],[1,"counted",40,"counted",40]]'
}

@test "with multiplexing, the total is within 1% and each CPU within 5%, and they add up" {
    assert_all_near .total 450000000 4500000 --by cpu crowd
    assert_all_near '.rows[] | select(.key.cpu == 0)' 150000000 7500000 --by cpu crowd
    assert_all_near '.rows[] | select(.key.cpu == 1)' 300000000 15000000 --by cpu crowd
    assert_equal "$(report_value '[.rows[].events.copy9.value] | add' --by cpu crowd)" \
        "$(event_total copy9 crowd)"
}

@test "with multiplexing, each thread is within 5%" {
    for row in 0 1 2 3; do
        assert_all_near ".rows[$row]" 100000000 5000000 --by thread threads
    done
}

# A kernel from before April 2025 loses their enabled time; enabled_time_test.c has its readings.
@test "with multiplexing, threads that end on different CPUs add up to within 2%" {
    assert_all_near .total 280000000 5600000 relay
}

@test "doctor's self-test passes with a thread on each CPU" {
    grep -E '^ok +self-test +of 24 events at once, 24 were scaled' doctor
}

# The leak can exceed the 0.1% that doctor allows, which counters.bats holds it to on one CPU.
@test "doctor's exact loop is off by no more than the leak, and nothing else is a problem" {
    assert_near "$(sed -n 's/.* a loop of 10000000 instructions:u reads //p' doctor)" 10000000 200000
    assert_equal "$(grep -v ' a loop of ' doctor | grep -c ^problem)" 0
}

@test "doctor and a refusal both say that libpfm4 does not know the CPU" {
    grep -E '^limit +libpfm4 +does not know this CPU, arm64 MIDR 0x0*41[01]fd04' doctor
    grep 'libpfm4 does not know this CPU' refusal
}
