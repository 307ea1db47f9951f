#!/usr/bin/env bats
# perf stat's formats, from stored records, and the linter that checks them.
# shellcheck source=../lib/stat.bash
source "$BATS_TEST_DIRNAME/../lib/stat.bash"

# records [JQ FILTER FOR EVERY LINE]: half of the cycles were counted, on CPUs 0 and 2 of three.
records() {
    jq -nc '
        def counts($share): [{event: "task-clock", value: 4e6}, {event: "cycles", value: 4e6,
            running_ns: 2e6}, {event: "instructions", value: 1.2e7}, {event: "branches", value: 2e6},
            {event: "branch-misses", value: 5e4}, {event: "cpu/event=0x3c,umask=1/", value: 8},
            {event: "r8", value: 0, running_ns: 0}]
            | map({enabled_ns: 4000000, running_ns: 4e6} + . | .value *= $share | .running_ns *= $share);
        {id: "1", program: 0} as $who
        | ({type: "reading", reason: "exit", time_us: 8000} + $who) as $reading
        | ({type: "start"} + $who + {version: 1, pid: 7, exe: "a", host: "h", split: "cpu",
            date_us: 1, time_us: 0, epoch_us: 1, interval_ms: 10,
            events: ((counts(1) | map({event})) + [{event: "ref-cycles", status: "not supported"}])}),
          (range(3) | {type: "topology", host: "h", cpu: ., socket: 56, cluster: 158, core: .,
            caches: [{level: 3, cpus: "0-2"}]}),
          $reading + {cpu: 0, counts: counts(0.25)}, $reading + {cpu: 2, counts: counts(0.75)},
          $reading + {counts: counts(1)}
        | '"${1:-.}"
}

report_as() {
    pretally report --format "$@" records.jsonl 2>notes
}

@test "the linter passes perf's own output" {
    assert_equal "$(perf_lint "$SAMPLES"/*.* | wc -l)" 33
    sed 's/}$/, "metricgroup" : "TopdownL1"}/' "$SAMPLES/default.json" >default.json
    perf_lint default.json
}

@test "the linter finds a wrong field count, key, type or label" {
    local file change message
    while IFS='|' read -r file change message; do
        sed "$change" "$SAMPLES/${file/newer/json}" >"$file"
        run -1 perf_lint "$file"
        assert_contains "$output" "$message"
    done <<'END'
default.csv|s/$/,/|has 8 fields, not 7
core.csv|s/C0,1,/C0,/|has 8 fields, not 9
cluster.csv|s/CLS/C/|for cluster
repeat.csv|s/%//|for variance
die.json|s/aggregate-number/counters/|has the keys
die.newer|s/x/x/|has the keys
default.json|s/"unit" : "", //|has the keys
default.json|s/"50.000000"/50/|wrong type for counter-value
interval.json|s/0.000701615/"&"/|wrong type for interval
noaggr.txt|s/^CPU0//|is no line of counts
thread.csv|d|no counts
END
}

@test "report gives perf's own output back, from records with the same counts" {
    local samples=("$SAMPLES"/{default,noaggr,core,cache,cluster,die,socket,node,interval*}.*)
    assert_equal "$("$PYTHON" "$BATS_TEST_DIRNAME/replay.py" "${samples[@]}")" "28 files"
}

@test "CSV has a multiplexed, an unsupported and an uncounted event, and one with commas" {
    records >records.jsonl
    assert_equal "$(report_as perf-csv)" "4.00,msec,task-clock,4000000,100.00,0.500,CPUs utilized
8000000,,cycles,2000000,50.00,2.000,GHz
12000000,,instructions,4000000,100.00,1.50,insn per cycle
2000000,,branches,4000000,100.00,500.000,M/sec
50000,,branch-misses,4000000,100.00,2.50,of all branches
8,,cpu/event=0x3c,umask=1/,4000000,100.00,2.000,K/sec
<not counted>,,r8,0,0.00,,
<not supported>,,ref-cycles,0,100.00,,"
    assert_contains "$(<notes)" "never got a register"
}

@test "the text has perf's columns" {
    records >records.jsonl
    assert_equal "$(report_as perf | sed -n 's/ *$//; 5,8p; 10p')" "\
           8000000      cycles                           #    2.000 GHz                         (50.00%)
          12000000      instructions                     #    1.50  insn per cycle
           2000000      branches                         #  500.000 M/sec
             50000      branch-misses                    #    2.50% of all branches
     <not counted>      r8                                                                      (0.00%)"
}

@test "stalled cycles give instructions a second line" {
    records '(.. | select(. == "branch-misses")) = "stalled-cycles-backend"
        | (.counts[4]?.value | numbers) *= 120' >records.jsonl
    local form
    for form in txt:perf csv:perf-csv json:perf-json newer:perf-json-newer; do
        report_as "${form#*:}" --per-socket >"socket.${form%:*}"
        assert_equal "$(perf_value '.[3] | [.socket, (.["metric-value"] | tonumber + 0)]' \
            "socket.${form%:*}")" '["S56",0.5]'
    done
    assert_equal "$(sed -n 4p socket.csv)" "S56,3,,,,,,0.50,stalled cycles per insn"
    assert_contains "$(<socket.txt)" "75.00% backend cycles idle"
    assert_equal "$(report_as perf | sed -n 's/ *$//; 7p')" \
        "$(printf '%50s' '')#    0.50  stalled cycles per insn"
}

@test "every mode of every format passes the linter, with and without intervals" {
    records >records.jsonl
    local mode form
    for mode in {,interval-}{total,cpu,core,cache,cluster,die,socket,node}; do
        for form in txt:perf csv:perf-csv json:perf-json newer:perf-json-newer; do
            report_as "${form#*:}" --by "${mode/-/,}" >"$mode.${form%:*}"
        done
    done
    assert_equal "$(perf_lint ./*.{txt,csv,json,newer} | jq -s 'map(length) | add')" $((8 * 8 * 10))
    assert_equal "$(sed -n 2p cluster.csv)" "S56-D0-CLS158,3,8000000,,cycles,2000000,50.00,2.000,GHz"
}

@test "the newer JSON says counters, and leaves out an empty metric" {
    records >records.jsonl
    report_as perf-json-newer --per-socket >socket.newer
    assert_equal "$(perf_value 'map([.counters, has("metric-unit")]) | [first, last]' socket.newer)" \
        '[["3",true],["0",false]]'
}

@test "perf's flags are aliases of the keys" {
    records >records.jsonl
    local pair
    for pair in -A:cpu --per-core:core --per-cache:cache --per-cache=L2:cache=L2 \
        --per-cluster:cluster --per-die:die --per-socket:socket --per-node:node; do
        assert_equal "$(report_as json "${pair%:*}")" "$(report_as json --by "${pair#*:}")"
    done
    assert_equal "$(report_value '.rows[].key' --by exe,cluster records.jsonl)" \
        '{"exe":"a","host":"h","cluster":"S56-D0-CLS158","cpus":3}'
}

@test "repeats put the standard error of the mean after the event" {
    local repeat
    for repeat in 1 2 3; do
        records 'select(.cpu == null) | . + {id: "'$repeat'", run: "9", repeat: '$repeat'}
            | if .counts then .counts[3].value = 100 * '$repeat' else . end'
    done >records.jsonl
    report_as perf-csv >repeat.csv
    report_as perf-json >repeat.json
    report_as perf >repeat.txt
    assert_equal "$(perf_value '.[3].variance' repeat.{csv,json,txt} | xargs)" "28.87% 28.87 28.87"
    assert_contains "$(<repeat.txt)" "(3 runs):"
}

@test "other keys lead the line, and users' text stays in its field" {
    records '(select(.exe) | .exe) = "a,b\"\n"' >records.jsonl
    assert_equal "$(report_as perf-csv --by cpu,exe,interval | head -n 1 | cut -d, -f 1-4)" \
        '0.010000000,CPU0,a\x2cb"\x0a,1.00'
    assert_equal "$(report_as perf-json --by exe | jq -sc '.[0].exe')" '"a,b\"\n"'
}
