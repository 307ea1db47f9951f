#!/usr/bin/env bats
# Chrome's trace JSON.
# shellcheck source=../lib/records.bash
source "$BATS_TEST_DIRNAME/../lib/records.bash"

trace_value() {
    json_value ".traceEvents | $1 | tojson" pretally report --format trace "${@:2}"
}

@test "programs are slices, in the first lane of their host that is free" {
    {
        process_lines 1 make 3 && process_lines 5 cc 4 '.parent = "1"' && process_lines 12 ld 5
        process_lines 6 far 6 '.host = "beta"'
    } >in.jsonl
    assert_equal "$(trace_value 'map(select(.ph == "X") | [.name, .pid, .tid, .ts, .dur])' in.jsonl)" \
        '[["make",1,1,0,10000],["cc",1,2,4000,10000],["far",2,1,5000,10000],["ld",1,1,11000,10000]]'
    assert_equal "$(trace_value 'map(select(.name == "process_name").args.name)' in.jsonl)" \
        '["alpha","beta"]'
    assert_equal "$(trace_value '.[] | select(.name == "cc").args' in.jsonl)" \
        '{"command":"cc cc","pid":105,"ending":"status 0","page-faults":4,"wall_ns":10000000}'
    assert_equal "$(trace_value 'map(select(.cat == "child") | [.ph, .tid, .ts])' in.jsonl)" \
        '[["s",1,4000],["f",2,4000]]'
}

@test "in a real tree, no two programs of a lane overlap, and the counts add up" {
    preloaded bash -c 'for i in 1 2 3 4 5 6; do env sh -c "ls | cat" & done; wait' >/dev/null
    pretally report --format trace | jq '.traceEvents | map(select(.cat == "program"))' >slices.json
    assert_equal "$(jq length slices.json)" "$(report_value '.rows | length' --by process)"
    assert_equal "$(jq 'map(.args | .["page-faults"] // .["page-faults:u"]) | add' slices.json)" \
        "$(event_total page-faults)"
    assert_equal "$(jq 'group_by(.tid) | map(sort_by(.ts) | . as $lane | range(1; length)
        | $lane[. - 1].ts + $lane[. - 1].dur <= $lane[.].ts) | length > 0 and all' slices.json)" true
}

@test "tests nest in their program, and intervals become rates" {
    process_lines 1 pytest 900 '.interval_ms = 4 | .vars.PRETALLY_TEST = "first"' |
        jq -c 'if .type == "reading" then
            (.reason = "test change" | .time_us = 4000 | .counts[0].value = 600
             | .vars.PRETALLY_TEST = "second"), . else . end' >in.jsonl
    assert_equal "$(trace_value 'map(select(.ph == "X") | [.name, .tid, .ts, .dur])' in.jsonl)" \
        '[["pytest",1,0,10000],["first",1,0,4000],["second",1,4000,6000]]'
    assert_equal "$(trace_value 'map(select(.ph == "C") | [.name, .ts, .args[]])' in.jsonl)" \
        '[["page-faults",0,150000],["page-faults",4000,50000],["page-faults",10000,0]]'
}

@test "a lost start line does not stretch the time axis, and an unfinished program is marked" {
    { process_lines 1 killed 1 | sed 1q && process_lines 2 lost 1 | sed 1d; } >in.jsonl
    assert_equal "$(trace_value 'map(select(.ph == "X") | [.name, .ts, .args.ending])' in.jsonl)" \
        '[["(unknown)",0,"status 0"],["killed",0,"killed or still running"]]'
}
