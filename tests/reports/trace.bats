#!/usr/bin/env bats
# Chrome's trace JSON.
# shellcheck source=../lib/records.bash
source "$BATS_TEST_DIRNAME/../lib/records.bash"

trace_value() {
    json_value ".traceEvents | $1 | tojson" pretally report --format trace "${@:2}"
}

@test "programs are slices, in the first lane of their host that is free" {
    {
        process_lines 1 make 3 && process_lines 7 cc 4 '.parent = "1"' && process_lines 12 ld 5
        process_lines 6 far 6 '.host = "beta"'
    } >in.jsonl
    assert_equal "$(trace_value 'map(select(.ph == "X") | [.args.exe, .pid, .tid, .ts, .dur])' in.jsonl)" \
        '[["make",1,1,0,10000],["cc",1,2,6000,10000],["far",2,1,5000,10000],["ld",1,1,11000,10000]]'
    assert_equal "$(trace_value 'map(select(.name == "process_name").args.name)' in.jsonl)" \
        '["alpha","beta"]'
    assert_equal "$(trace_value '.[] | select(.name == "cc cc").args' in.jsonl)" \
        '{"exe":"cc","command":"cc cc","pid":107,"ending":"status 0","page-faults":4,"wall_ns":10000000,"weighted_wall_ns":4333334}'
    assert_equal "$(trace_value 'map(select(.cat == "child") | [.ph, .tid, .ts])' in.jsonl)" \
        '[["s",1,6000],["f",2,6000]]'
}

@test "a lane is a job at work: a child lies inside its waiting parent, and waiters lie apart" {
    two_job_lines >in.jsonl
    assert_equal "$(trace_value 'map(select(.ph == "X") | "\(.tid) \(.name)")' in.jsonl)" \
        '["3 make -j2","1 cc a.c","1 cc1 a.c","2 gen tables","4 sleep 0.3"]'
    assert_equal "$(trace_value 'map(select(.name == "thread_name")) | sort_by(.tid) | map(.args.name)' in.jsonl)" \
        '["lane","lane","waiting","waiting"]'
    assert_equal "$(trace_value 'map(select(.ph == "f").tid)' in.jsonl)" '[1,2,4]'
}

@test "a child has a lane of its own if its parent works too, or changes its test meanwhile" {
    { timed_lines 1 0 busy 0 100 100 && timed_lines 2 1 child 20 80 60; } >in.jsonl
    assert_equal "$(trace_value 'map(select(.ph == "X").tid)' in.jsonl)" '[1,2]'
    {
        timed_lines 1 0 runner 0 100 1 '.vars.PRETALLY_TEST = "first"' | jq -c 'if .type == "reading" then
            (.reason = "test change" | .time_us = 50000 | .vars.PRETALLY_TEST = "second"), . else . end'
        timed_lines 2 1 inside 10 20 10 && timed_lines 3 1 across 40 60 20
    } >in.jsonl
    assert_equal "$(trace_value 'map(select(.cat == "program").tid)' in.jsonl)" '[1,1,2]'
}

@test "in a real tree, two programs of a lane overlap only by nesting, and the counts add up" {
    preloaded bash -c 'for i in 1 2 3 4 5 6; do env sh -c "ls | cat" & done; wait' >/dev/null
    pretally report --format trace | jq '.traceEvents | map(select(.cat == "program"))' >slices.json
    assert_equal "$(jq length slices.json)" "$(report_value '.rows | length' --by process)"
    assert_equal "$(jq 'map(.args | .["page-faults"] // .["page-faults:u"]) | add' slices.json)" \
        "$(event_total page-faults)"
    assert_equal "$(jq 'group_by(.tid) | map(sort_by(.ts, -.dur) | . as $lane | range(1; length)
        | $lane[.] as $later | $lane[:.][] | .ts + .dur
        | . <= $later.ts or . >= $later.ts + $later.dur) | length > 0 and all' slices.json)" true
}

@test "tests nest in their program, and intervals become rates" {
    process_lines 1 pytest 900 '.interval_ms = 4 | .vars.PRETALLY_TEST = "first"' |
        jq -c 'if .type == "reading" then
            (.reason = "test change" | .time_us = 4000 | .counts[0].value = 600
             | .vars.PRETALLY_TEST = "second"), . else . end' >in.jsonl
    assert_equal "$(trace_value 'map(select(.ph == "X") | [.name, .tid, .ts, .dur])' in.jsonl)" \
        '[["pytest pytest",1,0,10000],["first",1,0,4000],["second",1,4000,6000]]'
    assert_equal "$(trace_value 'map(select(.ph == "C") | [.name, .ts, .args[]])' in.jsonl)" \
        '[["page-faults",0,150000],["page-faults",4000,50000],["page-faults",10000,0]]'
}

@test "a lost start line does not stretch the time axis, and an unfinished program is marked" {
    { process_lines 1 killed 1 | sed 1q && process_lines 2 lost 1 | sed 1d; } >in.jsonl
    assert_equal "$(trace_value 'map(select(.ph == "X") | [.name, .ts, .args.ending])' in.jsonl)" \
        '[["(unknown)",0,"status 0"],["killed killed",0,"killed or still running"]]'
}
