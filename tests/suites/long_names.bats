#!/usr/bin/env bats
# A cut never makes one test of two, nor two of one.
source "$BATS_TEST_DIRNAME/../lib/suites.bash"

# long COUNT [TEXT]
long() {
    printf "${2:-x}%.0s" $(seq "$1")
}

# assert_sizes EXPECTED: the tests' page faults in whole ten thousands, sorted.
assert_sizes() {
    assert_equal "$(report_value "[.rows[] | select(.key.test) | $FAULTS / 1e4 | floor] | sort" \
        --strict --by test)" "$1"
}

@test "names that differ only after the cut keep their rows, and their characters whole" {
    counted -- "$PHASES" setenv "PRETALLY_TEST=$(long 600 é)a" pages 10000 \
        setenv "PRETALLY_TEST=$(long 600 é)b" spawn 20000
    assert_sizes '[1,2]'
    assert_equal "$(report_value '[.rows[].key.test | values | test("^é+\\.{3}[0-9a-f]{16}$")]' \
        --by test)" '[true,true]'
}

@test "pytest's three phases are one test, at any length around the cut" {
    local length name
    for length in 1012 1016 1023 1024 2000; do
        name=PYTEST_CURRENT_TEST=$(long $length)
        counted -- "$PHASES" setenv "${name}a (setup)" pages 4000 setenv "${name}a (call)" pages 4000 \
            setenv "${name}a (teardown)" pages 4000 setenv "${name}b (call)" pages 100
        assert_sizes '[0,1]'
    done
}

@test "a test's variable is kept although others fill the room" {
    local filler
    filler=$(long 1000 $'\x01')
    counted -- env BATS_TEST_FILENAME="$filler" NEXTEST_BINARY_ID="$filler" HARNESS_ACTIVE="$(long 1000)" \
        "$PHASES" setenv "PRETALLY_TEST=${filler}a" pages 10000 setenv "PRETALLY_TEST=${filler}b" pages 20000
    assert_sizes '[1,2]'
}

@test "GoogleTest filters that differ only after the arguments' cut keep their rows" {
    # shellcheck disable=SC2016
    write_script run.sh 'sh -c "$PAGES 10000" --gtest_filter="$LONG"a' 'sh -c "$PAGES 20000" --gtest_filter="$LONG"b'
    LONG=$(long 5000) counted -- ./run.sh
    assert_sizes '[1,2]'
}

@test "CTest's commands that differ only late, or after the cut, keep their names" {
    # shellcheck disable=SC2016
    write_script last.sh '$PAGES $2'
    printf 'add_test(%s %s %s %s)\n' a "$PWD/last.sh" "$(long 3500)" 10000 b "$PWD/last.sh" "$(long 3500)" 20000 \
        c "$PWD/last.sh" "$(long 5000)" 10000 d "$PWD/last.sh" "$(long 5000)" 20000 >CTestTestfile.cmake
    counted -- ctest
    assert_tests "a=1, b=2, c=1, d=2"
}

@test "a bats test with a long name is one row with its children" {
    # shellcheck disable=SC2016
    printf '@test "%s" { $PAGES %s; }\n' "$(long 1100)a" 10000 "$(long 1100)b" 20000 >long.bats
    env -i PATH="$BUILD:/usr/bin:/bin" PAGES="$PAGES" pretally run -q -- bats long.bats
    assert_sizes '[1,2]'
}
