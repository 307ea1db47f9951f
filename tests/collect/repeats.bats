#!/usr/bin/env bats
# run -r: repeats, warm-up runs, the mean and the spread.
# shellcheck disable=SC2016
source "$BATS_TEST_DIRNAME/../lib/suites.bash"

# Its nth call takes n thousand faults.
GROWING='echo >>calls; exec $PAGES $(wc -l <calls)000'
PAGES_ROW='.rows[] | select(.key.exe == "pages")'

@test "a row is the mean of the repeats, with their spread" {
    counted -r 3 -- sh -c "$GROWING"
    assert_between "$(report_value "$PAGES_ROW | $FAULTS")" 2000 2100
    assert_between "$(report_value "$PAGES_ROW | ${FAULTS%.value}.spread.deviation | round")" 990 1010
    assert_contains "$(pretally report)" "+-"
}

@test "warm-up runs come first and leave no record" {
    counted -r 2 --warmup 2 -- sh -c "$GROWING"
    assert_equal "$(report_value "[$PAGES_ROW | [.key.repeat, ($FAULTS / 1000 | floor)]]" \
        --by exe,repeat --sort key)" '[[1,3],[2,4]]'
}

@test "a failing repeat does not stop the others, and gives the status" {
    run -7 counted -r 3 -- sh -c 'echo >>calls; test $(wc -l <calls) != 2 || exit 7'
    assert_equal "$(wc -l <calls)" 3
}

@test "a signal stops the repeats, and keeps what was recorded" {
    run -143 counted -r 5 -- sh -c 'echo >>calls; test $(wc -l <calls) != 2 || kill $$'
    assert_equal "$(report_value '[.rows[].key.repeat]' --by repeat --sort key)" '[1,2]'
}

@test "a repeat that a signal cut short is left out of the means, and is a gap" {
    local third='test $(wc -l <calls) != 3'
    run -143 counted -r 5 -- sh -c "echo >>calls; $third || kill \$\$; exec \$PAGES 3000"
    assert_between "$(event_total page-faults)" 3000 3400
    assert_equal "$(report_value .repeats)" 2
    run -1 pretally report --strict
    assert_contains "$output" "repeat 3 was cut short by signal 15, and is left out"
    assert_contains "${lines[0]}" "6 processes in 3 repeats, of which the last is left out; figures are"
    run -0 pretally report --by repeat
    assert_contains "$output" "repeat 3 was cut short by signal 15, and its figures are of a part"
}

@test "so is one in which the command was asked to stop, and ended by itself" {
    run -0 counted -r 5 -- sh -c 'echo >>calls; test $(wc -l <calls) = 2 || exec $PAGES 3000
        kill $PPID; sleep 0.1'
    assert_between "$(event_total page-faults)" 3000 3400
    run -1 pretally report --strict
    assert_contains "$output" "repeat 2 was cut short by an interruption, and is left out"
}

@test "a repeat that failed while others passed is named, and is a gap if a signal seems the cause" {
    run -7 counted -r 3 -- sh -c 'echo >>calls; test $(wc -l <calls) != 2 || exit 7'
    run -0 pretally report --strict
    assert_contains "$output" "repeat 2 ended with status 7 while others passed"
    run -143 counted -r 3 -- sh -c 'echo >>calls; test $(wc -l <calls) != 5 || exit 143'
    run -1 pretally report --strict
    assert_contains "$output" "repeat 2 ended with status 143, as after a signal"
}

@test "stat repeats as run does, in each of its ways to count" {
    local mode
    seq 7 >file
    for mode in --no-aggr --per-thread '-x,'; do
        assert_equal "$(pretally stat "$mode" -r 3 -o counts wc -l <file)" $'7\n7\n7'
    done
    run -143 pretally stat -x, -e page-faults -r 5 -o counts \
        sh -c 'echo >>calls; test $(wc -l <calls) != 3 || kill $$; exec $PAGES 3000'
    assert_contains "$output" "repeat 3 was cut short"
    assert_between "$(awk -F, '/page-faults/ { print int($1) }' counts)" 3000 3600
}

@test "the progress line is for a terminal alone" {
    run -0 counted -r 2 --warmup 1 -- true
    [[ -z $output ]]
    TERM=xterm run -0 script -qec 'pretally run -q -r 2 --warmup 1 -- true' /dev/null
    assert_contains "$output" "warm-up 1 of 1"
    assert_contains "$output" "repeat 2 of 2"
}

@test "each repeat reads a file on stdin from the same place" {
    printf 'skipped\ninput\n' >file
    { read -r _ && counted -r 2 --warmup 1 -- cat >copies; } <file
    assert_equal "$(<copies)" $'input\ninput\ninput'
}

@test "a pipe on stdin that a repeat uses up is warned of, once" {
    for command in "run -q" stat; do
        # shellcheck disable=SC2086
        run -0 pretally $command -r 3 -- wc -l < <(seq 5)
        assert_equal "$(grep -c 'the pipe on stdin is used up' <<<"$output")" 1
    done
    run -0 pretally run -q -o once -- wc -l < <(seq 5)
    assert_equal "$output" 5
    run -0 pretally run -q -o unread -r 2 -- echo ran < <(seq 5)
    assert_equal "$output" $'ran\nran'
}

@test "a number of repeats that makes no sense is refused before anything runs" {
    local number
    for number in 0 -1 x 2.5 10001 ''; do
        run -2 counted -r "$number" -- touch ran
        assert_contains "$output" 10000
    done
    [[ ! -e ran ]]
}
