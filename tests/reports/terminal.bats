#!/usr/bin/env bats
# Colour, width and progress, on a real pseudo-terminal.
# shellcheck source=../lib/records.bash
source "$BATS_TEST_DIRNAME/../lib/records.bash"

setup() {
    common_setup
    unset NO_COLOR
    export TERM=xterm
    { process_lines 1 cc 1234 && process_lines 2 killed 1 | sed 1q; } >in.jsonl
}

on_terminal() {
    "$PYTHON" "$BATS_TEST_DIRNAME/on_terminal.py" "$@"
}

@test "titles are bold and gaps are red on a terminal" {
    run -0 on_terminal 100 pretally report in.jsonl
    assert_contains "$output" $'\e[1mexe '
    assert_contains "$output" $'\e[31mgap: 1 incomplete'
}

@test "there is no colour with NO_COLOR, on a dumb terminal, in a pipe or in a file" {
    plain=$(pretally report in.jsonl)
    assert_lacks "$plain" $'\e'
    assert_equal "$(NO_COLOR=1 on_terminal 100 pretally report in.jsonl)" "$plain"
    assert_equal "$(TERM=dumb on_terminal 100 pretally report in.jsonl)" "$plain"
    on_terminal 20 pretally report -o out.txt in.jsonl
    assert_equal "$(<out.txt)" "$plain"
    assert_contains "$(NO_COLOR='' on_terminal 100 pretally report in.jsonl)" $'\e[1m'
}

@test "a table fits any width, wide characters too, and loses no column" {
    process_lines 3 "start$(printf '漢%.0s' {1..60})end" 987654321 >>in.jsonl
    for width in 30 47 80; do
        table=$(NO_COLOR=1 on_terminal "$width" pretally report in.jsonl | sed '/^gap/,$d')
        assert_between "$(wc -L <<<"$table")" 1 "$width"
        for word in star ... end 987,654,321 processes share "wall time"; do
            assert_contains "$table" "$word"
        done
    done
}

@test "no format lets a name act on the terminal" {
    process_lines 1 $'a\e]0;title\a\xc2\x9b2J\xe2\x80\xae\x7f' 1 '.host = .exe | .test = .exe' >in.jsonl
    pretally run -q --stacks -o stacks -- "$PROGRAMS/stacked" left=10
    sed -i 's/"symbol":"left"/"symbol":"\\u001b[2J"/' stacks/run.*
    for format in $(help_list format); do
        [[ $format != @(folded|pprof) ]] || continue
        NO_COLOR=1 on_terminal 200 pretally report --format "$format" in.jsonl >"$format.out"
        [[ -s $format.out ]]
    done
    on_terminal 200 pretally report --format folded stacks >folded.out
    assert_contains "$(<folded.out)" '\x1b[2J;spin'
    run -2 on_terminal 200 pretally report --format pprof stacks
    assert_contains "$output" "add -o profile.pprof"
    assert_contains "$(<text.out)" 'a\x1b]0;title'
    run -1 grep -lE $'\e|\a|\xc2\x9b|\xe2\x80\xae' ./*.out
}

# The pipe stays open until the bar has been seen.
feed_until_progress() {
    until grep -qs 'reading \[' shown; do
        yes "$(<in.jsonl)" | head -n 3000
        ((SECONDS < 60)) || return 1
    done
}

@test "a long read shows a bar, which is wiped before the table" {
    feed_until_progress | on_terminal 80 pretally report in.jsonl /dev/stdin >shown
    assert_contains "$(<shown)" $'reading [############            ] 50%'
    assert_contains "$(<shown)" $'\r\e[K2 processes'
}

@test "long times are in seconds, and no time reads as 0" {
    {
        process_lines 1 long 3 | sed 's/"time_us":10000/"time_us":3600000000/'
        process_lines 2 short 2 && process_lines 3 brief 1 '.time_us = 9000'
    } >in.jsonl
    assert_equal "$(pretally report in.jsonl | grep -oE '[0-9,.]+ m?s$' | xargs)" \
        "3,600.00 s 0.01 s 1.00 ms 3,600.00 s"
}

@test "in a pipe, a very long name is whole and widens no other row" {
    printf -v name 'x%.0s' {1..500}
    { process_lines 1 "$name" 2 && process_lines 2 short 1; } >in.jsonl
    run -0 pretally report in.jsonl
    assert_contains "${lines[2]}" "$name  "
    assert_between "${#lines[3]}" 20 80
}
