# What the tests of call stacks share.
# shellcheck source=sampling.bash
source "$(dirname "${BASH_SOURCE[0]}")/sampling.bash"

# stack_percent REGEX [ARGUMENT]...: the share of the samples whose stack matches.
stack_percent() {
    # shellcheck disable=SC2016
    REGEX=$1 report_value '([.rows[] | select(.key.stack | test(env.REGEX)).samples] | add // 0) * 100 /
        .total.samples | round' --by stack "${@:2}"
}

# assert_scene SCENE REGEX [FOLDER]: nearly all the samples of that scene of stacked.c match.
assert_scene() {
    local rows
    rows=$(report_value "[.rows[] | select(.key.test == \"$1\")]" --by test,stack "${@:3}")
    REGEX=$2 jq -e '(map(.samples) | add) as $all | $all >= 10 and
        (map(select(.key.stack | test(env.REGEX)).samples) | add) >= 0.8 * $all' <<<"$rows" >/dev/null ||
        fail "expected $2 in $1, and got: $(jq -r '.[:5][] | "\(.samples) \(.key.stack)"' <<<"$rows")"
}

# libc's inner functions have names only where its debug package is installed.
FROM_START='^_start;__libc_start_main;[^;]+;main'

# assert_whole_scenes FOLDER: those that every unwinder must get right.
assert_whole_scenes() {
    assert_scene sorting "$FROM_START;sorting;.*qsort.*;compare;spin" "$@"
    assert_scene signalled "$FROM_START;signalled;(raise|gsignal);.+;on_signal;spin" "$@"
    assert_scene threaded '^[^;]*(clone|thread_start|libc)[^;]*;[^;]+;in_thread;spin' "$@"
    assert_scene forked "$FROM_START;forked;spin" "$@"
    assert_scene opened "$FROM_START;opened;in_library" "$@"
    assert_scene deep "$FROM_START;deep;(descend;){150}spin" "$@"
    assert_scene realigned "$FROM_START;realigned;spin" "$@"
}
