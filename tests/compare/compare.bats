#!/usr/bin/env bats
# shellcheck disable=SC2016
source "$BATS_TEST_DIRNAME/../lib/suites.bash"

STEADY='page-faults=1000,1001,999'
RISEN='page-faults=1100,1101,1099'

# assert_verdicts STATUS EXPECTED [OPTION]...: of base and new, in the order shown. The wall
# time is left out where it is the same, as it is in every written run.
assert_verdicts() {
    run "-$1" pretally compare --format json "${@:3}" base new
    assert_equal "$(jq -r '[.changes[] | "\(.key.test) \(.event) \(.verdict)"
        | select(endswith("wall_ns same") | not)] | join(", ")' <<<"$output")" "$2"
    assert_equal "$(jq .passed <<<"$output")" "$( (($1)) && echo false || echo true)"
}

@test "real runs: twins pass, and a rise in one test fails and is named" {
    depends_on_noise
    local suite='PRETALLY_TEST=a $PAGES 2000; PRETALLY_TEST=b $PAGES $0'
    counted -r 5 -o base -- sh -c "$suite" 2000
    counted -r 5 -o twin -- sh -c "$suite" 2000
    counted -r 5 -o new -- sh -c "$suite" 2100
    pretally merge -o base.jsonl base
    run -0 pretally compare base.jsonl twin
    run -1 pretally compare base.jsonl new
    assert_contains "${lines[0]}" "Failed: 1 worse"
    [[ ${lines[3]} == b\ *page-faults*%\ to\ *worse ]]
}

@test "a BASE that was recorded twice hides no regression" {
    for _ in 1 2; do
        preloaded PRETALLY_DIR=base "$PAGES" 5000
    done
    preloaded PRETALLY_DIR=new "$PAGES" 9000
    run -1 pretally compare base new
    assert_contains "$output" "Failed, since BASE seems to have been recorded more than once"
    # The same work, in two commands and in one.
    counted -o whole -- sh -c '$PAGES 5000; exec $PAGES 5000'
    run -0 pretally compare --by total -e page-faults --threshold 10% base whole
    assert_contains "$output" "BASE is the sum of 2 commands and NEW of 1; record"
}

@test "the worst come first, each with its interval" {
    write_run base "a $STEADY" "b $STEADY" "c $STEADY" "d $STEADY" "e $STEADY"
    write_run new "a page-faults=900,901,899" "b $RISEN" "c page-faults=2000,2001,1999" \
        "d page-faults=1010,1011,1009" "e page-faults=900,1100,1300"
    assert_verdicts 1 "c page-faults worse, b page-faults worse, e page-faults uncertain, \
d page-faults same, a page-faults better"
    jq -en 'input | .changes[1] | .base == 1000 and .new == 1100 and .change == 0.1 and .threshold == 0.02
        and .low > 0.09 and .low < 0.1 and .high > 0.1 and .high < 0.11' <<<"$output"
    assert_verdicts 1 "c page-faults worse" --top 1
}

@test "a new test is listed and passes; a missing one fails" {
    write_run base "a $STEADY" "b $STEADY"
    write_run new "a $STEADY" "b $STEADY" "c $STEADY"
    assert_verdicts 0 "a page-faults same, b page-faults same, c page-faults new"
    write_run new "a $STEADY"
    assert_verdicts 1 "b page-faults missing, a page-faults same"
}

@test "the harness is judged when both sides have the same tests" {
    write_run base "a $STEADY" "- $STEADY"
    write_run new "a $STEADY" "- $RISEN"
    assert_verdicts 1 "null page-faults worse, a page-faults same"
    write_run new "a $STEADY" "b $STEADY" "- $RISEN"
    assert_verdicts 0 "a page-faults same, b page-faults new, null page-faults not judged" -e faults
    assert_contains "$output" "the tests differ"
}

@test "newly incomplete fails, in each of its ways; as incomplete as before does not" {
    local hole
    for hole in killed lost absent; do
        write_run base "a $STEADY" "b $STEADY"
        write_run new "a $STEADY" "b page-faults=1000,$hole,1000"
        assert_verdicts 1 "b page-faults incomplete, a page-faults same"
        run -0 pretally compare new new
    done
}

@test "an event that NEW lacks fails, unless -e names others" {
    write_run base "a $STEADY instructions=9,9,9"
    write_run new "a $STEADY"
    assert_verdicts 1 "null instructions missing, a page-faults same" --by test
    assert_verdicts 0 "a page-faults same" --by test -e faults
}

@test "counts with and without the kernel are never compared" {
    write_run base "a $STEADY"
    write_run new "a page-faults:u=1000,1001,999"
    run -1 pretally compare base new
    assert_contains "$output" "ask for :u on both sides"
}

@test "damage in NEW fails" {
    write_run base "a $STEADY"
    { cat base && echo '{"type":"start","id'; } >new
    run -1 pretally compare base new
    assert_contains "$output" "cannot be read"
}

@test "the steadiest events are judged, instructions first; others when named" {
    local many=instructions=900000000,900000000,900000000
    write_run base "a task-clock=100,101,99 $STEADY $many"
    write_run new "a task-clock=200,202,198 $STEADY $many"
    assert_verdicts 0 "a instructions same, a page-faults same" --by test
    assert_contains "$output" "task-clock (+100.0% in all)"
    assert_verdicts 1 "a task-clock worse" --by test -e task-clock
    assert_verdicts 1 "a task-clock worse, a instructions same, a page-faults same" --by test \
        --threshold task-clock=50%
}

@test "one run a side: only steady events, and it says what it could not judge" {
    write_run base "a page-faults=10000 task-clock=100"
    write_run new "a page-faults=10500 task-clock=900"
    assert_verdicts 1 "a page-faults worse" --by test
    assert_contains "$output" "cannot be judged from one run a side: task-clock"
    run -1 pretally compare -e task-clock base new
    assert_contains "${lines[0]}" "Nothing could be judged"
}

@test "one run a side: a heap's growth may move between the tests of one process" {
    local suite='$0 setenv PRETALLY_TEST=inside pages $1 setenv PRETALLY_TEST=child spawn $2'
    counted -o base -- sh -c "$suite" "$PHASES" 1000 1000
    counted -o new -- sh -c "$suite" "$PHASES" 1256 1256
    run -1 pretally compare base new
    assert_contains "${lines[0]}" "1 worse, 1 uncertain"
    [[ ${lines[3]} == child\ *worse ]]
    counted -o new -- sh -c "$suite" "$PHASES" 2000 1000
    run -1 pretally compare base new
    [[ ${lines[3]} == inside\ *worse ]]
}

@test "with repeats, a small rise inside a process is caught" {
    depends_on_noise
    counted -r 5 -o base -- "$PHASES" setenv PRETALLY_TEST=a pages 1000
    counted -r 5 -o new -- "$PHASES" setenv PRETALLY_TEST=a pages 1050
    run -1 pretally compare base new
    assert_contains "${lines[0]}" "1 worse"
}

@test "a rise that another test of the process lost is uncertain, up to a limit" {
    local suite='$0 setenv PRETALLY_TEST=a pages $1 setenv PRETALLY_TEST=b pages $2'
    counted -r 3 -o base -- sh -c "$suite" "$PHASES" 2000 2000
    counted -r 3 -o new -- sh -c "$suite" "$PHASES" 2256 1744
    assert_contains "$(pretally compare -e faults base new)" "Passed: 1 uncertain, 1 same, 1 better"
    counted -r 3 -o new -- sh -c "$suite" "$PHASES" 3000 1000
    run -1 pretally compare -e faults base new
    assert_contains "${lines[0]}" "1 worse, 1 same, 1 better"
}

@test "thresholds: the config sets one for each event, and a flag beats it" {
    write_run base "a $STEADY"
    write_run new "a $RISEN"
    printf '\xef\xbb\xbf[Thresholds]\r\ndefault = 1%%\r\nfaults = 15 %%\r\ncylces = 1%%\r\n' >mine.ini
    run -0 pretally compare -c mine.ini base new
    assert_contains "$output" "page-faults 15%"
    assert_contains "$output" "'cylces' has a threshold"
    PRETALLY_CONFIG=mine.ini run -0 pretally compare base new
    run -1 pretally compare -c mine.ini --threshold 5% base new
    run -0 pretally compare --threshold page-faults=11,5 base new
}

@test "a threshold for an event that could not be counted is warned of" {
    write_run base "a $STEADY instructions=lost,lost,lost"
    run -0 pretally compare --threshold instructions=1% base base
    assert_contains "$output" "warning: 'instructions' has a threshold, but BASE has no count of it"
}

@test "thresholds: an event's name may hold a colon or an equals sign" {
    write_run base "a cycles:k=1000,1001,999 raw=1000,1001,999"
    write_run new "a cycles:k=1100,1101,1099 raw=1100,1101,1099"
    sed -i 's|"raw"|"cpu/event=0x3c,any=1/"|g' base new
    printf '%s\n' '[thresholds]' 'cycles:k = 15%' 'cpu/event=0x3c,any=1/ = 16%' >mine.ini
    run -0 pretally compare -c mine.ini base new
    assert_contains "$output" "cycles:k 15%, cpu/event=0x3c,any=1/ 16%"
    run -0 pretally compare --threshold cycles:k=17%,cpu/event=0x3c,any=1/=18% base new
    assert_contains "$output" "cycles:k 17%, cpu/event=0x3c,any=1/ 18%"
}

@test "a threshold names a time in any case, as it does an event" {
    write_run base "a $STEADY"
    run -0 pretally compare --threshold Wall_NS=150%,Page-Faults=3% base base
    assert_contains "$output" "page-faults 3%, wall_ns 150%"
}

@test "it warns of another CPU model, and of a command that failed" {
    write_run base "a $STEADY"
    START='.cpu_model = "Beta"' write_run new "a $STEADY"
    run -0 pretally compare base new
    assert_contains "$output" "BASE ran on Alpha, NEW on Beta"
    assert_lacks "$(pretally compare base base)" warning
    run -1 counted -o failed -- false
    run -0 pretally compare failed failed
    assert_contains "${lines[0]}" "warning: NEW's command failed"
    assert_contains "$output" "NEW: the command failed"
}

@test "without tests, rows are matched by program" {
    write_run base "- $STEADY"
    write_run new "- $RISEN"
    run -1 pretally compare --format json base new
    assert_equal "$(jq -c '[.changes[].key] | unique' <<<"$output")" '[{"exe":"prog"}]'
}

@test "a rise from 0 is worse, and still valid JSON" {
    write_run base "a page-faults=0,0,0" "b page-faults=0,0,0"
    write_run new "a $STEADY" "b page-faults=0,0,0"
    assert_verdicts 1 "a page-faults worse, b page-faults same"
}

@test "Markdown: changes in sight, the rest folded, and names stay text" {
    write_run base "<b>|*x*@y $STEADY" "calm $STEADY"
    write_run new "<b>|*x*@y $RISEN" "calm $STEADY"
    run -1 pretally compare -o comment.md base new
    local page
    page=$(cmark-gfm --unsafe -e table comment.md)
    assert_contains "${page%<details>*}" '&lt;b&gt;|*x*@y'
    assert_contains "${page#*<details>}" calm
    assert_lacks "${page%<details>*}" calm
}

@test "Markdown: a large suite fits into a comment on GitHub" {
    write_run base test_with_a_rather_long_name_{1..1500}" page-faults=1000"
    write_run new test_with_a_rather_long_name_{1..1500}" page-faults=2000"
    run -1 pretally compare --format markdown -o comment.md base new
    assert_between "$(wc -c <comment.md)" 30000 65536
    assert_contains "$(<comment.md)" "more are not shown"
}

@test "bad usage and input give status 2, never 1" {
    write_run base "a $STEADY"
    mkdir empty
    local words expected
    while IFS='|' read -r words expected; do
        # shellcheck disable=SC2086
        run -2 pretally compare $words
        assert_contains "$output" "$expected"
    done <<'END'
base|two paths
base nowhere|nowhere
empty base|empty
--by process base base|does not recur
-e page-fualts base base|page-faults
--threshold 0.05 base base|ambiguous
--threshold 2,5% base base|not a percentage
--threshold -1% base base|not a percentage
--format xml base base|markdown
-o base base base|records
END
}
