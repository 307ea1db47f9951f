# Assertions that do not hold on the empty output of a command that has died.

# A status gets lost in a pipe, in "$(...)" as an argument, and in a script. So failures are also
# written to $TEST_FAILURES, which is read after the file's own teardown.
keep_failures() {
    [[ ${BATS_TEST_TMPDIR-} ]] || return 0
    export TEST_FAILURES=$BATS_TEST_TMPDIR.failures
    ! declare -F own_teardown >/dev/null || return 0
    eval "own_$(declare -f teardown)"
    # shellcheck disable=SC2317
    teardown() {
        own_teardown || fail "the teardown failed"
        [[ -e $TEST_FAILURES ]] || return 0
        [[ -z $BATS_TEST_COMPLETED ]] || echo "failures whose status was lost:"
        cat "$TEST_FAILURES"
        return 1
    }
}

# fail MESSAGE: fails the test, even from a subshell. Only under `run` is the status left to the
# caller.
fail() {
    if [[ ${TEST_FAILURES-} && " ${FUNCNAME[*]} " != *" run "* ]]; then
        echo "$1" >>"$TEST_FAILURES"
    else
        echo "$1" >&2
    fi
    return 1
}

# output_of COMMAND...: for a pipe or a "$(...)". The command must succeed and print something.
output_of() {
    local printed
    printed=$("$@") || fail "status $? from: $*" || return
    [[ $printed ]] || fail "no output from: $*" || return
    printf '%s\n' "$printed"
}

# assert_silent COMMAND...: it succeeds and prints nothing.
assert_silent() {
    local printed
    printed=$("$@") || fail "status $? from: $*" || return
    [[ -z $printed ]] || fail "expected no output from: $*"$'\n'"got: $printed"
}

assert_equal() {
    [[ $2 ]] || fail "the expected value is empty; if that is meant, use assert_silent" || return
    [[ $1 == "$2" ]] || fail "got:      $1"$'\n'"expected: $2"
}

# assert_between VALUE LEAST MOST, for integers.
assert_between() {
    [[ $2 && $3 && $1 =~ ^-?[0-9]+$ && $1 -ge $2 && $1 -le $3 ]] || fail "got $1, expected $2 to $3"
}

assert_contains() {
    [[ $2 && $1 == *"$2"* ]] || fail "expected '$2' in: $1"
}

assert_lacks() {
    [[ $1 ]] || fail "there is no text in which to look for '$2'" || return
    [[ $1 != *"$2"* ]] || fail "expected no '$2' in: $1"
}
