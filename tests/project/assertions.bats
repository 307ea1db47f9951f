#!/usr/bin/env bats
# The shared helpers, against a stand-in for the tool that crashes or prints nothing.
# shellcheck source=../lib/sampling.bash disable=SC2016
source "$BATS_TEST_DIRNAME/../lib/sampling.bash"

# stand_in BODY [FLAG]...: a build folder whose tool has this main().
stand_in() {
    mkdir -p build/tests
    cp -r "$TOOLS" build/tests
    ln -sfn "$PROGRAMS" build/tests/programs
    cc -w -x c -o build/pretally "${@:2}" - <<<"int main(int argc, char **argv) { $1; }"
}

# run_tests STATUS LINE...: runs each line as a test of the stand-in.
run_tests() {
    local line number=0 outer=("${!BATS_@}")
    echo "source '$ROOT/tests/lib/sampling.bash'" >inner.bats
    for line in "${@:2}"; do
        printf '@%s\n' "test $((++number)) {"$'\n'"$line"$'\n}' >>inner.bats
    done
    run "-$1" env "${outer[@]/#/--unset=}" BUILD="$PWD/build" PATH=/usr/bin:/bin bats --tap inner.bats 3>&-
}

# all_fail WORDS LINE...
all_fail() {
    run_tests 1 "${@:2}"
    assert_equal "$(grep -c '^not ok' <<<"$output")" $(($# - 1))
    assert_between "$(grep -c "^# .*$1" <<<"$output")" $(($# - 1)) 100
}

@test "a crash fails the test, wherever the status went" {
    ulimit -Sc 0
    stand_in '*(volatile int *)0 = 1'
    all_fail "pretally crashed: SIGSEGV" 'pretally | cat' ': "$(pretally)"' 'run pretally' \
        'sh -c "timeout 9 pretally; true"'
}

@test "so does a sanitizer's finding, though status 1 was expected" {
    stand_in 'return argc << 40' -fsanitize=address,undefined
    all_fail "pretally crashed: SIGABRT" 'setarch -R pretally || true'
}

@test "a command that crashes under the tool is no crash of the tool" {
    ulimit -Sc 0
    run -139 pretally run -q -- sh -c 'kill -SEGV $$'
    [[ ! -e $TEST_FAILURES ]]
}

@test "no assertion holds on a tool that prints nothing" {
    stand_in 'return 0'
    all_fail '\(no output\|is empty\|no text\)' 'assert_silent notes_of jit' \
        'assert_equal "$(pretally)" "$(pretally)"' 'assert_lacks "$(pretally)" word' \
        'for row in $(report_value .rows[]); do false; done'
}

@test "a test that depends on noise gets one more try, which is told and hides no crash" {
    ulimit -Sc 0
    stand_in '*(volatile int *)0 = 1'
    run_tests 0 'depends_on_noise; assert_equal $BATS_TEST_TRY_NUMBER 2'
    assert_contains "$output" "# second try: 1"
    run_tests 1 'depends_on_noise; assert_equal $BATS_TEST_TRY_NUMBER 3'
    all_fail "pretally crashed" 'depends_on_noise; ((BATS_TEST_TRY_NUMBER == 2)) || pretally'
}

@test "a missing tool is a skip, except under scripts/check" {
    stand_in 'return 0'
    TEST_TOOLS_INSTALLED='' run_tests 0 'require_program no-such-tool'
    assert_contains "$output" "# skip no-such-tool is not installed"
    TEST_TOOLS_INSTALLED=1 all_fail "no-such-tool is not installed" 'require_program no-such-tool'
}
