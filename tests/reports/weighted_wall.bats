#!/usr/bin/env bats
# Wall time, shared among the programs that were at work.
# shellcheck source=../lib/records.bash disable=SC2016
source "$BATS_TEST_DIRNAME/../lib/records.bash"

# weights KEY [ARGUMENT]...: of in.jsonl, in milliseconds.
weights() {
    report_value ".rows | map(\"\(.key.$1) \(.usage.weighted_wall_ns / 1e6)\") | join(\", \")" \
        --by "$1" --sort weighted_wall_ns "${@:2}" in.jsonl
}

assert_adds_up() {
    assert_equal "$(report_value '(.rows | map(.usage.weighted_wall_ns) | add) as $sum | .total.usage
        | [.wall_ns > 0, ($sum - .wall_ns | fabs < 2000), (.weighted_wall_ns - .wall_ns | fabs < 2000)]' \
        --by "$@")" "[true,true,true]"
}

@test "a parent that waits gets only the moments without a child, and the others share equally" {
    two_job_lines >in.jsonl
    assert_equal "$(weights exe)" "sleep 300, cc1 295, gen 100, make 50, cc 5"
    assert_equal "$(weights input)" "null 450, a.c 300"
    assert_adds_up process in.jsonl
}

@test "a parent whose CPU time shows that it worked beside its child gets its share" {
    { timed_lines 1 0 busy 0 100 100 && timed_lines 2 1 child 20 100 80; } >in.jsonl
    assert_equal "$(weights exe)" "busy 60, child 40"
    { timed_lines 1 0 light 0 100 25 && timed_lines 2 1 child 0 100 100; } >in.jsonl
    assert_equal "$(weights exe)" "child 80, light 20"
}

@test "repeats are weighed each by itself, and then averaged" {
    {
        timed_lines 1 0 a 0 100 100 '.repeat = 1' && timed_lines 2 0 b 0 100 100 '.repeat = 1'
        timed_lines 3 0 a 50 250 200 '.repeat = 2'
    } >in.jsonl
    assert_equal "$(weights exe)" "a 125, b 25"
}

@test "a late reading's time goes to the intervals that it covers" {
    timed_lines 1 0 a 0 300 300 '.interval_ms = 100 | .epoch_us = .date_us' >in.jsonl
    assert_equal "$(weights interval)" "0.1 100, 0.2 100, 0.3 100, null 0"
}

@test "the text has the column for steps, and wherever it is sorted by" {
    two_job_lines >in.jsonl
    assert_contains "$(pretally report --by input in.jsonl)" "weighted wall"
    assert_contains "$(pretally report --sort weighted_wall_ns in.jsonl)" "weighted wall"
    assert_lacks "$(pretally report in.jsonl)" "weighted"
}

@test "in a real tree it adds up to the wall time, by every key" {
    local split key
    for split in thread cpu; do
        pretally run -q -o $split --split $split -I 10 -- sh -c \
            '"$0" named & PRETALLY_TEST=a "$0" forking & env sleep 0.05; wait' "$PROGRAMS/threaded"
        for key in $split interval,$split; do
            assert_adds_up "$key" $split
        done
    done
    for key in total exe process command input test host rank label repeat interval core socket; do
        assert_adds_up $key cpu
    done
}

@test "wall time counts each moment once, among more processes than are kept apart" {
    # Each lives for 10 ms. They start in a scattered order, in 500 bursts that last 29 ms.
    process_lines 1 app 1 '.date_us = "DATE"' | awk '{ lines = lines $0 "\n" } END {
        for (n = 0; n < 10000; n++) {
            text = lines
            gsub(/"id":"1"/, "\"id\":\"" n + 1 "\"", text)
            sub(/"DATE"/, 1000000 + n % 500 * 100000 + int(n / 500) * 1000, text)
            printf "%s", text
        } }' >in.jsonl
    pretally report --format json in.jsonl >out.json
    assert_equal "$(jq -c '[.rows[0], .total] | map(.usage.wall_ns / 1e6)' out.json)" '[14500,14500]'
}
