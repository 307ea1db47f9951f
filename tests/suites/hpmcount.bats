#!/usr/bin/env bats
# shellcheck disable=SC2016
source "$BATS_TEST_DIRNAME/../lib/suites.bash"

# entry FILE LABEL: the number on that line of the report.
entry() {
    sed -nE "s/^ $2.* : +([0-9]+).*/\1/p" "$1"
}

@test "the report goes to exactly FILE, and the records beside it" {
    run -0 hpmcount -o "my report" sh -c '$PAGES 3000; echo out'
    assert_equal "$output" out
    assert_equal "$(echo my*)" "my report my report.records"
    grep -E 'wall clock time\): [0-9.]+ seconds' "my report"
    grep -E 'Utilization rate +: +[0-9.]+ %' "my report"
    assert_between "$(entry "my report" 'Number of page faults without')" 3000 4000
    assert_between "$(entry "my report" 'Maximum resident')" 12000 400000
    assert_equal "$(entry "my report" page-faults)" "$(event_total page-faults "my report.records")"
    assert_between "$(entry "my report" page-faults)" 3000 3500
}

@test "an event has a count or the reason for none" {
    hpmcount -o report -e cycles,page-faults true
    grep -E '^ cycles.* : +([1-9][0-9]*|not supported|not permitted|not counted)$' report
    assert_lacks "$(<report)" task-clock
}

@test "a second run replaces the report, and is not added to the first" {
    hpmcount -o report "$PAGES" 3000
    hpmcount -o report "$PAGES" 1000
    assert_between "$(entry report page-faults)" 1000 1200
    assert_between "$(event_total page-faults report.records)" 1000 1200
}

@test "it ends as the program did, and leaves the program's options alone" {
    run -3 hpmcount -o report sh -x -c 'exit 3'
    assert_contains "$(<report)" "sh -x -c exit 3"
    run -143 hpmcount -o killed sh -c 'kill $$'
    assert_contains "$(<killed)" page-faults
    run -127 hpmcount -o none ./absent
    [[ ! -e none ]]
}

@test "without -o, the report goes to stderr" {
    run -0 --separate-stderr hpmcount echo out
    assert_equal "$output" out
    # shellcheck disable=SC2154
    assert_contains "$stderr" "Resource Usage Statistics"
}

@test "--cpu binds the program" {
    local last
    last=$(grep -oP 'Cpus_allowed_list.*\D\K\d+' /proc/self/status)
    assert_equal "$(hpmcount -o report --cpu "$last" grep Cpus_allowed_list /proc/self/status)" \
        "Cpus_allowed_list:"$'\t'"$last"
    run -2 hpmcount --cpu 8191 true
    assert_contains "$output" "cannot bind to CPU 8191"
}

@test "AIX's own flags are refused by name, and its variables are warned of" {
    local flag
    for flag in -a -b -d -D -g -H -m -s -x; do
        run -2 hpmcount "$flag" touch ran
        assert_contains "$output" "hpmcount $flag has no meaning on Linux"
    done
    [[ ! -e ran ]]
    HPM_EVENT_SET=1 run -0 hpmcount -k -o report true
    assert_contains "$output" "HPM_EVENT_SET has no meaning"
}

@test "a report that cannot be written is refused before the program runs" {
    touch file
    run -2 hpmcount -o . touch ran
    run -2 hpmcount -o file/report touch ran
    HOME=$PWD run -2 hpmcount --output=~/report touch ran
    [[ ! -e ran ]]
}

@test "the records of a lit test's several commands merge into one row" {
    mkdir Output
    touch lit.site.cfg
    hpmcount -o Output/a.test-0.hpmcount_data "$PAGES" 10000
    hpmcount -o Output/a.test-0-1.hpmcount_data "$PAGES" 20000
    pretally merge -o all.jsonl Output/*.records
    assert_tests "test-suite :: a.test=3" all.jsonl
}
