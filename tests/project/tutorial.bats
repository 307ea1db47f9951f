#!/usr/bin/env bats
# The tutorial's commands, as a reader would paste them.
# shellcheck source=../lib/common.bash
source "$BATS_TEST_DIRNAME/../lib/common.bash"

# Its blocks of shell, each followed by a line that gives its number and its status.
tutorial_script() {
    awk '/^```/ && inside { print "echo \"block " ++blocks " ended with $?\"" }
        /^```/ { inside = $0 == "```sh"; next } inside' "$ROOT/docs/tutorial.md"
}

output_of_block() {
    sed -n "/^block $(($1 - 1)) ended/,/^block $1 ended/p" transcript
}

@test "the tutorial counts a build and a suite, catches the planted slowdown, and finds its line" {
    depends_on_noise
    require_program cmake
    mkdir checkout
    ln -s "$BUILD" checkout/build
    ln -s "$ROOT/docs" checkout/docs
    tutorial_script >script
    (cd checkout && TMPDIR=$PWD bash ../script) >transcript 2>&1
    assert_equal "$(sed -n 's/^block . ended with //p' transcript | xargs)" "0 0 0 0 0 1 0 0"
    assert_contains "$(output_of_block 2)" "cc1 "
    assert_contains "$(output_of_block 3)" "numbers.c "
    assert_contains "$(output_of_block 4)" "(harness) "
    assert_contains "$(output_of_block 5)" "100% tests passed"
    output_of_block 6 | grep -A1 '^primes .*cpu_ns .*worse' | grep -q 'count_primes at .*/new/numbers.c:[89] '
    output_of_block 7 | grep -qE '^primes .*/new/numbers.c:[89] '
    assert_contains "$(cat checkout/*/report.html)" count_primes
}
