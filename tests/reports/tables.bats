#!/usr/bin/env bats
# CSV and Markdown, read back by Python's csv module and by GitHub's own parser.
# shellcheck source=../lib/records.bash
source "$BATS_TEST_DIRNAME/../lib/records.bash"

setup_file() {
    hostile_lines >"$BATS_FILE_TMPDIR/hostile.jsonl"
}

csv_as_json() {
    "$PYTHON" -c 'import csv, json, sys
print(json.dumps(list(csv.DictReader(sys.stdin, strict=True))))'
}

render() {
    cmark-gfm --unsafe -e table -e autolink -e strikethrough
}

first_column() {
    "$PYTHON" -c 'import sys, xml.etree.ElementTree as xml
for row in xml.fromstring(f"<p>{sys.stdin.read()}</p>").iterfind("*/tbody/tr"):
    print("".join(row[0].itertext()))'
}

@test "csv has raw numbers, an empty field for an absent one, and the reason" {
    { process_lines 1 cc 1234567 && process_lines 2 cc 1 && process_lines 3 ld 7; } >in.jsonl
    pretally report --format csv in.jsonl >out.csv
    assert_equal "$(csv_as_json <out.csv |
        jq -c 'map([.exe, .processes, .["page-faults"], .cycles, .wall_ns, .remarks])')" \
        '[["cc","2","1234568","","11000000","cycles: not supported"],["ld","1","7","","10000000","cycles: not supported"]]'
    assert_equal "$(grep -c $'\r$' out.csv)" 3
}

@test "csv has the first release's columns in their places, and later ones after them" {
    process_lines 1 prog 1 >in.jsonl
    run -0 pretally report --format csv --by process in.jsonl
    [[ ${lines[0]} == pid,exe,id,program,processes,*,remarks,detail,weighted_wall_ns$'\r' ]]
}

@test "csv keeps every digit of a count that a double cannot hold" {
    process_lines 1 cc 42 | sed 's/"value":42/"value":9007199254740993/' >in.jsonl
    assert_contains "$(pretally report --format csv --by total in.jsonl)" $'\n1,9007199254740993,'
}

@test "csv marks a partial sum, and tells the gap on stderr" {
    { process_lines 1 cc 5 && process_lines 2 cc 5 | sed 1q; } >in.jsonl
    run -0 --separate-stderr pretally report --format csv in.jsonl
    assert_contains "$output" "1 incomplete; page-faults: 1 missing"
    # shellcheck disable=SC2154
    assert_contains "$stderr" "gap: 1 incomplete"
}

@test "csv says that its numbers are means" {
    { process_lines 1 cc 10 '.run = "1" | .repeat = 1' && process_lines 2 cc 20 '.run = "1" | .repeat = 2'; } >in.jsonl
    run -0 pretally report --format csv in.jsonl
    assert_contains "${lines[1]}" "cc,2,15,"
    assert_contains "${lines[1]}" "mean of 2 repeats"
}

@test "csv gives names back whole, and none as a formula" {
    names=$(pretally report --format csv "$BATS_FILE_TMPDIR/hostile.jsonl" | csv_as_json |
        jq -r '.[].exe')
    assert_equal "$names" "$(printf '%s\n' "${HOSTILE_NAMES[@]}" | sed -E "s/^ *[-=+@]/'&/")"
}

@test "markdown is a table with a bold total, below its gaps" {
    { process_lines 1 cc 1234 && process_lines 2 ld 5 | sed 1q; } >in.jsonl
    html=$(pretally report --format markdown in.jsonl | render)
    assert_equal "$(first_column <<<"$html" | xargs)" "cc ld total"
    assert_contains "$html" '<td align="right">1,234</td>'
    assert_contains "$html" '<td align="right"><strong>&gt;1,234</strong></td>'
    assert_contains "${html%%<table>*}" "<strong>Gap:</strong> 1 incomplete"
    assert_contains "$html" "<li>&gt; marks a sum"
}

@test "the usage of a process that was killed is marked as a lower bound" {
    { process_lines 1 cc 1 && process_lines 2 ld 5 '.usage = {user_us: 1250, system_us: 0}' | sed 1q; } |
        jq -c 'if .type == "reading" then .usage = {user_us: 7000, system_us: 0} else . end' >in.jsonl
    run -0 pretally report --sort cpu_ns in.jsonl
    assert_equal "$(grep -oP '\S+(?= ms$)' <<<"$output" | xargs)" "7.00 >1.25 >8.25"
    assert_contains "$(pretally report --sort cpu_ns --format html in.jsonl)" '[1250000,">",'
}

@test "markdown gives names back whole, and none as markup" {
    html=$(pretally report --format markdown "$BATS_FILE_TMPDIR/hostile.jsonl" | render)
    assert_equal "$(first_column <<<"$html")" "$(printf '%s\n' "${HOSTILE_NAMES[@]# }" total)"
    assert_equal "$(grep -oE '<[a-z!]+' <<<"$html" | sort -u | xargs)" \
        "<code <li <p <strong <table <tbody <td <th <thead <tr <ul"
    for word in @octocat '#12' :smile: "\$x\$"; do
        assert_contains "$html" "<code>$word</code>"
    done
}

@test "no table holds a control character of a name" {
    process_lines 1 $'a\e[31m\nb\r\xc2\x9b' 1 >in.jsonl
    assert_contains "$(pretally report in.jsonl)" 'a\x1b[31m\x0ab\x0d\xc2\x9b'
    assert_contains "$(pretally report --format csv in.jsonl)" 'a\x1b[31m\x0ab\x0d\xc2\x9b'
    assert_contains "$(pretally report --format markdown in.jsonl | render)" \
        'a\x1b[31m\x0ab\x0d\xc2\x9b'
}

@test "the ending of an output file chooses its format, unless one is named" {
    process_lines 1 cc 5 >in.jsonl
    for pair in json:json CSV:csv md:markdown html:html txt:text; do
        pretally report -o "out.${pair%:*}" in.jsonl
        pretally report --format "${pair#*:}" in.jsonl | cmp - "out.${pair%:*}"
    done
    pretally report --format trace -o out.json in.jsonl
    assert_contains "$(<out.json)" traceEvents
}

@test "rows go by cost within each rank, and also where the event to sort by has no value" {
    {
        process_lines 1 a 1 '.vars.PMI_RANK = "0"' && process_lines 2 b 2 '.vars.PMI_RANK = "0"'
        process_lines 3 c 3 '.vars.PMI_RANK = "1"' && process_lines 4 d 4 '.vars.PMI_RANK = "1"'
    } >in.jsonl
    assert_equal "$(report_value '[.rows[].key.exe] | add' --by rank,exe in.jsonl)" badc
    assert_equal "$(report_value '[.rows[].key.exe] | add' --by rank,exe --top 3 in.jsonl)" dcb
    assert_equal "$(report_value '[.rows[].key.exe] | add' --sort cycles --top 2 in.jsonl)" dc
    run -0 pretally report --sort cycles in.jsonl
    assert_contains "$output" "sorted by page-faults, since no row has a value for cycles"
}

@test "a word is suggested only if it is like the one that was typed" {
    run -2 pretally report --format cvs
    assert_contains "$output" "did you mean 'csv'"
    run -2 pretally report --format md
    assert_lacks "$output" "did you mean"
}
