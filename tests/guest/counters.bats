#!/usr/bin/env bats
# Exact counts from the arm64 shim, on the kernel's armv8_pmuv3 driver.
# shellcheck source=guest.bash
source "$BATS_TEST_DIRNAME/guest.bash"
# shellcheck source=known_counts.bash
source "$BATS_TEST_DIRNAME/known_counts.bash"

setup_file() {
    guest_run "$BATS_FILE_TMPDIR/out" --program instructions <"$BATS_TEST_DIRNAME/known_counts.sh"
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

@test "the same across exec" {
    assert_loops_add_up exec 2 20
    assert_near "$(added cycles:u exec)" 8000000 40
}

@test "a program that does nothing reads under 10,000 user instructions" {
    assert_between "$(event_total instructions:u nothing)" 1 9999
}
