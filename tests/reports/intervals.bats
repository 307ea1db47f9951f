#!/usr/bin/env bats
# Counts are in the interval in which they happened, or in none.
# shellcheck source=../lib/records.bash disable=SC2016
source "$BATS_TEST_DIRNAME/../lib/records.bash"

# timed_lines NUMBER EXE MILLISECONDS:FAULTS...: readings for intervals of 100 ms; the last is the
# exit. A fault takes a millisecond of CPU time.
timed_lines() {
    process_lines "$1" "$2" 0 '.interval_ms = 100 | .date_us = 1000 | .epoch_us = 1000' |
        jq -c '. as $line | if .type == "start" then . else
            $ARGS.positional | length as $count | to_entries[] | .key as $place
            | .value / ":" | map(tonumber) as [$ms, $faults] | $line
            | .time_us = $ms * 1000 | .usage = {user_us: ($faults * 1000), system_us: 0}
            | .counts[0] += {value: $faults, enabled_ns: ($faults + 1), running_ns: ($faults + 1)}
            | if $place + 1 < $count then .reason = "interval" else . end end' --args "${@:3}"
}

# assert_intervals EXPECTED: of in.jsonl, as "0.1=5 0.2=>3 0.3=lost null=7".
assert_intervals() {
    assert_equal "$(report_value '[.rows[] | .events["page-faults"] as $event | "\(.key.interval)=" +
        if $event.missing then ">" else "" end + "\($event.value // $event.status)"] | join(" ")' \
        --by interval in.jsonl)" "$1"
}

@test "readings that are nearly on time fill their intervals" {
    timed_lines 1 a 101:100 209:200 300:300 405:400 >in.jsonl
    assert_intervals "0.1=100 0.2=100 0.3=100 0.4=100"
    pretally report --strict --by interval in.jsonl
}

@test "a late reading makes no spike and no dip, and the total stays whole" {
    timed_lines 1 a 100:100 257:257 300:300 400:400 450:450 >in.jsonl
    assert_intervals "0.1=100 0.2=lost 0.3=>43 0.4=100 0.5=50 null=157"
    assert_equal "$(report_value '[.total.events["page-faults"], .total.usage.cpu_ns]' \
        --by interval in.jsonl)" '[{"status":"counted","value":450},450000000]'
    assert_equal "$(report_value '[.rows[2] | .usage.cpu_ns, .usage.wall_ns, .metrics]' \
        --by interval in.jsonl)" '[null,100000000,{}]'
    run -1 pretally report --strict --by interval in.jsonl
    assert_contains "$output" "2 of the rows lack counts, since a reading came late"
    pretally report --strict --by exe in.jsonl
}

@test "another program's counts are a lower bound where one is late" {
    { timed_lines 1 a 100:1 200:2 300:3 && timed_lines 2 b 100:10 300:30; } >in.jsonl
    assert_intervals "0.1=11 0.2=>1 0.3=>1 null=20"
}

@test "perf's formats show no lower bound as a count, and no line without a time" {
    timed_lines 1 a 100:100 257:257 300:300 >in.jsonl
    run -0 --separate-stderr pretally report --format perf-csv --by interval in.jsonl
    assert_equal "$(grep page-faults <<<"$output" | cut -d, -f 1,2 | xargs)" \
        "0.100000000,100 0.200000000,<not counted> 0.300000000,<not counted>"
    # shellcheck disable=SC2154
    assert_contains "$stderr" "a reading came late"
}

@test "a thread's late reading has a row at the time when it was taken" {
    timed_lines 1 a 100:100 257:257 300:300 |
        jq -c 'if .type == "start" then .split = "thread" else . + {tid: 7, thread: "a"}, . end' >in.jsonl
    assert_equal "$(report_value "[.rows[] | [.key.interval, $FAULTS, .usage.wall_ns / 1e6]]" \
        --strict --by interval,thread in.jsonl)" '[[0.1,100,100],[0.257,157,157],[0.3,43,43]]'
}

@test "a program that slept through its late reading lacks nothing" {
    timed_lines 1 a 100:5 350:5 400:5 450:9 >in.jsonl
    assert_intervals "0.1=5 0.2=0 0.3=0 0.4=0 0.5=4"
    pretally report --strict --by interval in.jsonl
}

@test "a reading that is years late is reported at once" {
    timed_lines 1 a 100:5 99999999999:9 >in.jsonl
    assert_intervals "0.1=5 null=4"
}

@test "a process that was stopped has no interval with more than it could do" {
    pretally run -q -I 50 -e task-clock -- "$PYTHON" -c 'import os, signal, time
def spin():
    end = time.process_time() + 0.12
    while time.process_time() < end: pass
spin()
if os.fork() == 0:
    time.sleep(0.3)
    os.kill(os.getppid(), signal.SIGCONT)
    os._exit(0)
os.kill(os.getpid(), signal.SIGSTOP)
spin()'
    assert_equal "$(report_value '([.rows[].events[].value] | add) == .total.events[].value and
        any(.notes[]; .kind == "late")' --by interval)" true
    assert_between "$(report_value '[.rows[] | select(.key.interval).usage.wall_ns] | max' \
        --by interval,process)" 1 61000000
}

@test "samples find their intervals although the reading is late" {
    pretally run -q -I 60000 --sample=cpu-clock -- "$PYTHON" -c 'import time
while time.process_time() < 0.2: pass'
    jq -c 'if .type == "start" then .interval_ms = 20 else . end' pretally.out/* >in.jsonl
    assert_equal "$(report_value '[.rows[].key.interval] | all and (unique | length >= 5)' \
        --by interval,symbol in.jsonl)" true
}
