#!/usr/bin/env bats
# What `compare` names under a worse row, from real runs.
# shellcheck source=../lib/sampling.bash
source "$BATS_TEST_DIRNAME/../lib/sampling.bash"

# record FOLDER COMMAND...
record() {
    pretally run -q -r 5 --sample="${EVENT:-cpu-clock:u}" -o "$1" -- "${@:2}"
}

# worse FILTER [ARGUMENT]...: a jq filter on the list of the worse changes. The harness is left out,
# since its millisecond follows the machine.
worse() {
    pretally compare --format json -o comparison.json "${@:2}" base new || (($? == 1)) || return
    json_value "[.changes[] | select(.verdict == \"worse\" and (.key | .test or .exe))] | $1" cat comparison.json
}

@test "a new function is the cause, with its line, under its own test alone" {
    depends_on_noise
    record base "$PROGRAMS/hot" test=a first=40 test=b first=40
    record new "$PROGRAMS/hot" test=a first=40 test=b first=40 second=60
    assert_equal "$(worse 'map([.key.test, (.causes[] | .symbol, .module, .callers, .base)])' -e cpu_ns)" \
        '[["b","second","hot",[],0]]'
    assert_between "$(worse '.[0].causes[0].new / 1e6 | round' -e cpu_ns)" 45 70
    run -1 pretally compare -e cpu_ns base new
    assert_contains "$(grep -A 1 '^b .* worse$' <<<"$output" | tail -n 1)" \
        "second at $ROOT/tests/programs/$(line_with "the second line" hot.c) in hot"
}

@test "of two functions, the one that grew is named, though the binary has another name" {
    depends_on_noise
    cp "$PROGRAMS/hot" hot-2
    record base env PRETALLY_TEST=a "$PROGRAMS/hot" first=80 second=20
    record new env PRETALLY_TEST=a ./hot-2 first=80 second=90
    assert_equal "$(worse '.[0].causes | map([.symbol, .module])' -e cpu_ns)" '[["second","hot-2"]]'
}

@test "a new child process is named as a program, and so are brief ones that multiplied" {
    depends_on_noise
    cp "$PROGRAMS/hot" helper
    # shellcheck disable=SC2016
    local script='"$0" first=30; for i in $(seq "$1"); do /bin/true; done; shift; "$@"; :'
    record base env PRETALLY_TEST=a sh -c "$script" "$PROGRAMS/hot" 2 :
    record new env PRETALLY_TEST=a sh -c "$script" "$PROGRAMS/hot" 2 ./helper second=60
    assert_equal "$(worse '.[0].causes[0] | [.module, .symbol, .processes]' -e cpu_ns)" \
        '["helper","second",{"base":0,"new":1}]'
    rm -r new
    record new env PRETALLY_TEST=a sh -c "$script" "$PROGRAMS/hot" 100 :
    assert_equal "$(worse '.[0].causes[0] | [.program, .symbol]' -e page-faults)" '["true",null]'
    run -1 pretally compare -e page-faults base new
    assert_contains "$output" "true, started 100 times, up from 2"
}

@test "a sleep has no function as its cause, but a new program that sleeps is one" {
    depends_on_noise
    # shellcheck disable=SC2016
    local script='"$0" first=20; sleep "$1"'
    record base env PRETALLY_TEST=a sh -c "$script" "$PROGRAMS/hot" 0
    record new env PRETALLY_TEST=a sh -c "$script" "$PROGRAMS/hot" 1
    assert_equal "$(worse '.[0].causes' -e wall_ns)" '[]'
    assert_contains "$(worse '.[0].causes_remark' -e wall_ns)" "waiting"
    rm -r base
    # shellcheck disable=SC2016
    record base env PRETALLY_TEST=a sh -c '"$0" first=20; :' "$PROGRAMS/hot"
    assert_equal "$(worse '.[0].causes | map(.program)' -e wall_ns)" '["sleep"]'
}

@test "page faults take samples of page faults, and a note says how to get them" {
    record base "$PROGRAMS/hot" first=20 pages=100
    record new "$PROGRAMS/hot" first=20 second=40 pages=20000
    assert_equal "$(worse 'map(.causes)' -e page-faults)" '[[]]'
    run -1 pretally compare -e page-faults base new
    assert_contains "$output" "record both sides with run --sample=page-faults"

    rm -r base new
    EVENT=page-faults:u record base "$PROGRAMS/hot" first=20 pages=100
    EVENT=page-faults:u record new "$PROGRAMS/hot" first=20 second=40 pages=20000
    assert_equal "$(worse '.[0].causes[0].symbol' -e page-faults)" fault_in
}

@test "with samples on one side only, no function is named, and a note says how to get them" {
    depends_on_noise
    pretally run -q -r 5 -o base -- "$PROGRAMS/hot" first=20
    record new "$PROGRAMS/hot" first=20 second=60
    assert_equal "$(worse 'map(.causes)' -e cpu_ns)" '[[]]'
    assert_equal "$(json_value '.notes[] | select(.kind == "causes").text' cat comparison.json)" \
        "to see which functions gained, record both sides with run --sample"
}
