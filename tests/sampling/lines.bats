#!/usr/bin/env bats
# How the tool reads a program's sampling lines, whoever wrote them.
# shellcheck source=../lib/sampling.bash
source "$BATS_TEST_DIRNAME/../lib/sampling.bash"
# shellcheck source=../lib/records.bash
source "$BATS_TEST_DIRNAME/../lib/records.bash"

# line FILE TYPE KEYS [PROGRAM]: about the process that `process_lines 1` describes.
line() {
    mkdir -p pretally.out
    jq -nc "{type: \"$2\", id: \"1\", program: ${4:-0}} + {$3}" >>"pretally.out/$1.jsonl"
}

started() {
    mkdir pretally.out
    process_lines 1 work 10 "$@" >pretally.out/shim.jsonl
}

sampled_by_run() {
    line run sampling 'event: "cpu-clock:u", rate_hz: 1000' "$@"
    line run samples 'cpu: 0, time_us: 100, after_us: [0, 1000], addresses: ["1000", "1000"],
        tids: [101, 101], periods: [1000000, 1000000]' "$@"
}

@test "the event that run sampled on wins over the shim's spelling of it" {
    started
    sampled_by_run
    for spelling in a on; do
        line shim sampling "event: \"$spelling\", by_run: true"
        assert_equal "$(report_value '.rows[] | "\(.key.event) \(.samples)"' --by symbol --strict)" \
            "cpu-clock:u 2"
    done
}

@test "a program that was left to a run that never saw it is not sampled" {
    started
    line shim sampling 'event: "on", by_run: true'
    run -2 pretally report --by symbol pretally.out
    assert_contains "$output" "had ended, or could not follow it"
}

@test "a program that works on after its run has ended is a gap" {
    started
    sampled_by_run
    line run sampling 'until_us: 10000'
    assert_silent notes_of "not sampled"
    sed -i 's/"until_us":10000/"until_us":9999/' pretally.out/run.jsonl
    assert_equal "$(notes_of "not sampled")" "1 program was sampled only until \`run\` ended"
}

@test "a line may have only losses" {
    started
    sampled_by_run
    line run samples 'lost: 7, throttled: 1, after_us: [], addresses: [], tids: [], periods: []'
    assert_contains "$(notes_of "lost samples")" "7 samples were lost"
    assert_contains "$(notes_of throttled)" "paused sampling 1 time,"
    assert_silent notes_of damage
}

@test "programs that were counted from outside, or not at all, have their samples" {
    started '.origin = "outside"'
    sed -i 's/"reason":"exit"/"reason":"exec","target":"static"/' pretally.out/shim.jsonl
    sampled_by_run 0
    sampled_by_run 1
    assert_equal "$(report_value '[.rows[] | [.key.exe, .samples]] | sort' --by exe,symbol)" \
        '[["static",2],["work",2]]'
}

@test "a jitdump that was mapped before a fork's start is not the child's" {
    started '.origin = "fork" | .time_us = 50'
    sampled_by_run
    line run mapping 'time_us: 20, address: "1000", size: 4096'
    line run mapping 'time_us: 49, address: "9000", size: 4096, path: "/gone/jit-1.dump"'
    assert_equal "$(notes_of "no names" | grep -c jit-1.dump)" 0
    sed -i 's/"time_us":49/"time_us":51/' pretally.out/run.jsonl
    assert_contains "$(notes_of "no names")" "jit-1.dump is missing"
}

@test "a line with samples in a hundred distant places gives each its own" {
    local expected
    "$PYTHON" "$ROOT/tests/lib/sampled_records.py" --repeats 1 f{1..100}=20 >in.jsonl
    expected=$(json_value 'select(.type == "samples").addresses | group_by(.) |
        sort_by(.[0] | length, .) | map(length)' cat in.jsonl)
    assert_equal "$(report_value '[.rows[].samples]' --by symbol --sort key in.jsonl)" "$expected"
}
