#!/usr/bin/env bats
# pretally report and merge, on records with known numbers and on real ones.
# shellcheck source=../lib/common.bash
source "$BATS_TEST_DIRNAME/../lib/common.bash"

# made_up PID EXE HOST MILLISECONDS CYCLES INSTRUCTIONS: a process that lives for two seconds.
made_up() {
    mkdir -p pretally.out
    jq -nc --arg exe "$2" --arg host "$3" --argjson pid "$1" --argjson values "[${4}000000, $5, $6]" '
        {id: ("000000000000000" + ($pid | tostring)), program: 0} as $owner
        | ["task-clock", "cycles", "instructions"] as $events
        | {type: "start"} + $owner + {version: 1, pid: $pid, exe: $exe, host: $host, date_us: 1,
              time_us: 1, events: ($events | map({event: .})), usage: {}},
          {type: "reading"} + $owner + {reason: "exit", status: 0, time_us: 2000001,
              usage: {peak_rss_bytes: ($pid * 1048576)},
              counts: [range(3) | {event: $events[.], value: $values[.], enabled_ns: 9, running_ns: 9}]}
        ' >"pretally.out/$1.jsonl"
}

three_processes() {
    made_up 1 ld alpha 500 4000000 1000000
    made_up 2 cc1 alpha 1000 1000000 2500000
    made_up 3 cc1 beta 500 1000000 2500000
}

real_processes() {
    pretally run -q --split thread --label "a label" -- sh -c 'ls / | sort | wc; exec true' >/dev/null
}

@test "the text is aligned, with units, digit groups, shares and metrics" {
    three_processes
    assert_equal "$(pretally report)" "$(
        cat <<'END'
3 processes

exe    processes   task-clock   share     cycles  instructions    wall time  peak memory  CPUs used   IPC
cc1            2  1,500.00 ms   75.0%  2,000,000     5,000,000  2,000.00 ms      3.0 MiB       0.75  2.50
ld             1    500.00 ms   25.0%  4,000,000     1,000,000  2,000.00 ms      1.0 MiB       0.25  0.25
total          3  2,000.00 ms  100.0%  6,000,000     6,000,000  2,000.00 ms      3.0 MiB       1.00  1.00
END
    )"
}

@test "rows go by cost, or by --sort, and --top leaves the total whole" {
    three_processes
    assert_equal "$(report_value '[.rows[].key.exe]')" '["cc1","ld"]'
    assert_equal "$(report_value '[.rows[].key.exe]' --sort cycles)" '["ld","cc1"]'
    assert_equal "$(report_value '[.rows[].key.pid]' --by process --sort peak_rss_bytes)" '[3,2,1]'
    assert_equal "$(report_value '[(.rows | length), .total.events.cycles.value]' --top 1)" '[1,6000000]'
    run -2 pretally report --sort cylces
    assert_contains "$output" "did you mean 'cycles'"
}

@test "keys combine, and one that a record lacks is null" {
    three_processes
    assert_equal "$(report_value '[.rows[] | [.key, .events.instructions.value]]' --by host,label)" \
        '[[{"host":"alpha","label":null},3500000],[{"host":"beta","label":null},2500000]]'
    assert_equal "$(report_value '.rows[] | [.key, .processes.total, .metrics.instructions_per_cycle + 0]' --by total)" \
        '[{},3,1]'
}

@test "a missing path, an empty folder and an unknown key are explained" {
    mkdir empty
    for case in "missing:cannot read missing" "empty:no records in" "--by=exee:did you mean 'exe'"; do
        run -2 pretally report "${case%%:*}"
        assert_contains "$output" "${case#*:}"
    done
}

@test "a merged file gives exactly its inputs' report, however often it is merged" {
    real_processes
    files=(pretally.out/*)
    pretally merge -o first.jsonl "${files[@]:0:3}"
    pretally merge -o second.jsonl "${files[@]:2}"
    pretally merge -o all.jsonl second.jsonl first.jsonl
    for format in text json; do
        for keys in total exe process label host thread; do
            assert_equal "$(pretally report --format $format --by $keys all.jsonl)" \
                "$(pretally report --format $format --by $keys pretally.out)"
        done
    done
}

@test "a record given twice counts once" {
    real_processes
    cp -r pretally.out copy
    pretally merge -o all.jsonl pretally.out copy
    assert_equal "$(pretally report --format json pretally.out copy all.jsonl)" \
        "$(pretally report --format json)"
    assert_equal "$(tail -n +2 all.jsonl | sort)" "$(sort pretally.out/*)"
}

@test "merge keeps what it does not know, and may replace one of its inputs" {
    three_processes
    echo '{"type":"novelty","answer":42}' >>pretally.out/1.jsonl
    sed -i 's/"pid":2/&,"colour":"red"/' pretally.out/2.jsonl
    pretally merge -o all.jsonl pretally.out/[12].jsonl
    pretally merge -o all.jsonl all.jsonl pretally.out/3.jsonl
    assert_equal "$(jq -sc 'map(.answer // .colour // empty)' all.jsonl)" '[42,"red"]'
    assert_equal "$(report_value .processes.total --strict all.jsonl)" 3
}

@test "a newer format is refused by name" {
    three_processes
    sed -i 's/"version":1/"version":2/' pretally.out/2.jsonl
    for command in report "merge -o all.jsonl"; do
        # shellcheck disable=SC2086
        run -2 pretally $command pretally.out
        assert_contains "$output" "2.jsonl"
        assert_contains "$output" "version"
    done
}

@test "a merge that fails or is killed leaves the old file, and nothing else" {
    real_processes
    mkdir merged
    echo old >merged/all.jsonl
    merge='ulimit -c 0; ulimit -f 2; exec pretally merge -o merged/all.jsonl pretally.out'
    run -2 sh -c "trap '' XFSZ; $merge"
    assert_contains "$output" "cannot write"
    run sh -c "$merge"
    assert_equal "$(kill -l "$status")" XFSZ
    assert_equal "$(ls -A merged) $(cat merged/all.jsonl)" "all.jsonl old"
}

@test "merge does not replace a record that a glob has put after -o" {
    three_processes
    run -2 pretally merge -o pretally.out/*
    assert_equal "$(report_value .processes.total)" 3
}
