#!/usr/bin/env bats
# Names that the user gives, and tests inside one process.
# shellcheck disable=SC2016
source "$BATS_TEST_DIRNAME/../lib/suites.bash"

changes() {
    record_value '[.[] | select(.reason == "test change")] | length'
}

@test "setenv, putenv and unsetenv divide the counts exactly there" {
    preloaded "$PHASES" pages 700 setenv PRETALLY_TEST=a pages 1000 putenv PRETALLY_TEST=b \
        thread 2000 setenv PRETALLY_TEST=a pages 500 unsetenv PRETALLY_TEST pages 300
    assert_between "$(report_value ".rows[0] | $FAULTS" --by test --sort key)" 1500 1530
    assert_between "$(report_value ".rows[1] | $FAULTS" --by test --sort key)" 2000 2060
    assert_between "$(report_value ".rows[2] | $FAULTS" --by test --sort key)" 1000 1150
    assert_tests "a=0, b=0"
}

@test "clearenv and an empty name end a phase" {
    preloaded "$PHASES" setenv PRETALLY_TEST=a pages 10000 setenv PRETALLY_TEST= pages 10000 \
        setenv PRETALLY_TEST=b pages 10000 clearenv - pages 10000
    assert_tests "a=1, b=1"
}

@test "a call that changes no test variable writes nothing" {
    preloaded "$PHASES" setenv OTHER=1 setenv PRETALLY_TEST=a setenv PRETALLY_TEST=a \
        default PRETALLY_TEST=b unsetenv TEST_TARGET putenv OTHER=2
    assert_equal "$(changes)" 1
}

@test "a child stays in the phase that started it, whatever its parent does next" {
    local variable
    for variable in PRETALLY_TEST PYTEST_CURRENT_TEST; do
        counted -- "$PHASES" setenv $variable=a fork 10000 setenv $variable=b spawn 20000 \
            unsetenv $variable spawn 10000 setenv $variable=c exec 10000
        assert_tests "a=1, b=2, c=1"
    done
}

@test "a phase within a name that was given at the start" {
    preloaded PRETALLY_TEST=whole "$PHASES" pages 10000 setenv PRETALLY_TEST=part spawn 20000
    assert_tests "part=2, whole=1"
}

@test "a phase within the name that run was given" {
    counted --test whole -- "$PHASES" pages 10000 setenv PRETALLY_TEST=part pages 20000
    assert_tests "part=2, whole=1"
}

@test "a child that loses the variable stays in its test" {
    counted -- sh -c 'PRETALLY_TEST=a sh -c "env -u PRETALLY_TEST $PAGES 10000; true"
        TEST_TARGET=b sh -c "env -u TEST_TARGET $PAGES 20000; true"'
    assert_tests "a=1, b=2"
}

@test "test_variables names more variables, between processes and inside one" {
    printf '[output]\ntest_variables = CASE, STEP\n' >mine.ini
    counted -c mine.ini -- sh -c 'CASE=a $PAGES 10000; $0 setenv STEP=b pages 20000' "$PHASES"
    assert_tests "a=1, b=2"
}

@test "a runner around pretally does not hide the tests inside" {
    TEST_TARGET=//around counted -- sh -c '$PAGES 10000; PYTEST_CURRENT_TEST=a $PAGES 20000'
    assert_tests "a=2"
}

@test "a name is kept as text, whatever is in it" {
    preloaded "$PHASES" setenv PRETALLY_TEST=$'say "é"\n\\ \e[31m'
    assert_equal "$(report_value '.rows[].key.test // empty' --by test)" $'say "é"\n\\ \e[31m'
    assert_lacks "$(pretally report --by test)" $'\e'
}

@test "with no test, the report says how to name one" {
    counted -- true
    assert_contains "$(pretally report --by test 2>&1)" "set PRETALLY_TEST"
    run -2 pretally report --by test=middle
    assert_contains "$output" "test=inner"
}
