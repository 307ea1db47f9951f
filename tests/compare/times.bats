#!/usr/bin/env bats
# CPU time and wall time, which are judged with no flag.
# shellcheck disable=SC2016
source "$BATS_TEST_DIRNAME/../lib/compare.bash"

FAULTS_OF_FIVE=page-faults=500,500,500,500,500

# timed TEST CPU_MS [WALL_MS]: a test for write_run, whose five repeats vary by a tenth.
timed() {
    jq -nr --arg start "$1 $FAULTS_OF_FIVE" --argjson cpu "$2" --argjson wall "${3:-$2}" '
        def repeats: [. * (1, 0.9, 1.1, 0.95, 1.05)] | join(",");
        "\($start) cpu_ms=\($cpu | repeats) wall_ms=\($wall | repeats)"'
}

# write_suite FILE HARNESS_MS A_MS B_MS C_MS: CPU times, with a wall time that never changes.
write_suite() {
    write_run "$1" "$(timed - "$2" 100)" "$(timed a "$3" 100)" "$(timed b "$4" 100)" "$(timed c "$5" 100)"
}

# write_among_steady FILE A_MS NAME...: test a has these five CPU times, and the others hardly vary.
write_among_steady() {
    local name steady=()
    for name in "${@:3}"; do steady+=("$name $FAULTS_OF_FIVE cpu_ms=100,101,99,100,102"); done
    write_run "$1" "$(timed - 50)" "a $FAULTS_OF_FIVE cpu_ms=$2" "${steady[@]}"
}

@test "three times the CPU in one test fails, and a fifth more does not" {
    write_suite base 50 100 100 100
    write_suite new 50 300 120 100
    assert_notable 1 "a cpu_ns worse"
}

@test "a rise that is too small in each test fails in their sum, without those that fail alone" {
    local name small=() grown=()
    for name in {a..h}; do
        small+=("$(timed "$name" 0.4 1)")
        grown+=("$(timed "$name" 1.2 1)")
    done
    write_run base "$(timed - 50)" "$(timed large 100)" "${small[@]}"
    write_run new "$(timed - 50)" "$(timed large 400 100)" "${grown[@]}"
    assert_notable 1 "large cpu_ns worse, all cpu_ns worse"
    assert_equal "$(jq -c '.changes[1] | [.base, .new]' <<<"$output")" "[3200000,9600000]"
    assert_contains "$output" "(all) adds up the 8 rows"
    write_run new "$(timed - 50)" "$(timed large 400 100)" "${small[@]}"
    assert_notable 1 "large cpu_ns worse"
}

@test "a harness that is not judged, since a test was added, warns of a large rise" {
    write_run base "$(timed - 100)" "$(timed a 20)" "$(timed b 20)"
    write_run new "$(timed - 300)" "$(timed a 20)" "$(timed b 20)" "$(timed c 20)"
    run -0 pretally compare base new
    assert_contains "${lines[0]}" "warning: the harness's CPU time rose by 200%, and is not judged"
    write_run new "$(timed - 140)" "$(timed a 20)" "$(timed b 20)" "$(timed c 20)"
    run -0 pretally compare base new
    assert_lacks "$output" warning
}

@test "a sleep fails, though it takes no CPU" {
    write_run base "$(timed a 20)" "$(timed b 20)"
    write_run new "$(timed a 20 520)" "$(timed b 20)"
    assert_notable 1 "a wall_ns worse"
    run -1 pretally compare base new
    [[ ${lines[3]} == a\ *wall_ns*\ 26.0x\ *x\ to\ *x\ *worse ]]
}

@test "real runs: a sleep of half a second fails, and the runner that waited is not blamed" {
    depends_on_noise
    local suite='PRETALLY_TEST=a sleep $0; PRETALLY_TEST=b sleep 0'
    counted -r 5 -o base -- sh -c "$suite" 0
    counted -r 5 -o new -- sh -c "$suite" 0.5
    run -1 pretally compare --format json base new
    assert_equal "$(jq -c '[.changes[] | select(.event == "wall_ns" and .verdict == "worse").key.test]' \
        <<<"$output")" '["a"]'
}

@test "with instructions, CPU time is not judged and wall time still is" {
    local many=instructions=900000000,900000000,900000000,900000000,900000000
    write_run base "$(timed a 100) $many" "$(timed b 100) $many"
    write_run new "$(timed a 300 100) $many" "$(timed b 100 600) $many"
    assert_notable 1 "b wall_ns worse"
}

@test "the scheduler's CPU time is judged, and task-clock only where that is missing" {
    local before=task-clock=100000000,101000000,99000000,100000000,100000000
    local after=task-clock=300000000,303000000,297000000,300000000,300000000
    write_run base "$(timed a 100) $before"
    write_run new "$(timed a 100) $after"
    assert_notable 0 none --by test
    write_run base "a $FAULTS_OF_FIVE $before"
    write_run new "a $FAULTS_OF_FIVE $after"
    assert_notable 1 "a task-clock worse" --by test
}

@test "a threshold for all events does not narrow the times'; one that names a time does" {
    write_run base "a $FAULTS_OF_FIVE cpu_ms=100,101,99,100,100"
    write_run new "a $FAULTS_OF_FIVE cpu_ms=120,121,119,120,120"
    assert_notable 0 none --by test --threshold 1%
    assert_notable 1 "a cpu_ns worse" --by test --threshold cpu_ns=10%
    write_run new "a $FAULTS_OF_FIVE cpu_ms=200,202,198,200,200"
    assert_notable 0 none --by test --threshold 150%
}

@test "no single reading hides a rise, or makes one" {
    local calm="$FAULTS_OF_FIVE cpu_ms=20,21,19,20,20" spiked="$FAULTS_OF_FIVE cpu_ms=20,21,900,20,19"
    write_run base "- $spiked" "a $FAULTS_OF_FIVE cpu_ms=100,101,99,100,2000" "b $calm"
    write_run new "- $calm" "a $FAULTS_OF_FIVE cpu_ms=180,182,178,180,181" "b $spiked"
    assert_notable 1 "a cpu_ns worse"
    jq -e '.changes[0] | .base == 1e8 and .spikes == 1 and .low > 0.7 and .high < 0.9' <<<"$output"
    assert_contains "$output" "far from their other repeats: 3"
    assert_notable 1 "a cpu_ns worse" -e cpu_ns
}

@test "a rise that the harness and the tests share is put down to the machine, with a warning" {
    write_suite base 50 100 100 100
    write_suite new 90 180 180 180
    run -0 pretally compare base new
    assert_equal "${lines[0]}" \
        "Passed: 4 uncertain, 8 same; warning: CPU time rose by 80% in the harness and the tests alike"
    run -0 pretally compare --threshold cpu_ns=40% base new
    # A narrower threshold is taken at its word.
    run -1 pretally compare --threshold cpu_ns=10% base new
    assert_equal "${lines[0]}" "Failed: 4 worse, 8 same"
}

@test "a slower machine hides no threefold rise, and a faster one neither" {
    write_suite base 50 100 100 100
    write_suite new 90 540 180 180
    run -1 pretally compare base new
    assert_contains "${lines[0]}" "1 worse, 3 uncertain"
    [[ ${lines[3]} == a\ *worse ]]
    write_suite new 25 150 50 50
    run -1 pretally compare base new
    [[ ${lines[3]} == a\ *+50.00%*worse ]]
}

@test "a test that stayed as it was is not worse because all else got faster" {
    write_suite base 50 100 100 100
    write_suite new 25 100 50 50
    run -0 pretally compare --format json base new
    jq -e '.changes[] | select(.key.test == "a" and .event == "cpu_ns") | .verdict == "same"' <<<"$output"
}

@test "the machine is blamed neither for the tests alone, the harness alone, nor beyond twice" {
    write_suite base 50 100 100 100
    write_suite new 50 200 200 200
    assert_notable 1 "a cpu_ns worse, b cpu_ns worse, c cpu_ns worse"
    write_suite new 100 100 100 100
    assert_notable 1 "harness cpu_ns worse"
    write_suite new 200 400 400 400
    run -1 pretally compare base new
    assert_contains "${lines[0]}" "Failed: 4 worse"
}

@test "a loaded machine stretches every wall time, and a sleep still shows" {
    write_run base "$(timed - 50)" "$(timed a 100)" "$(timed b 100)" "$(timed c 100)"
    write_run new "$(timed - 50 150)" "$(timed a 100 800)" "$(timed b 100 300)" "$(timed c 100 300)"
    run -1 pretally compare base new
    assert_contains "${lines[0]}" "1 worse, 3 uncertain"
    [[ ${lines[3]} == a\ *wall_ns*worse ]]
}

@test "a loaded machine also stretches the CPU time that a test gained, which is not counted twice" {
    write_run base "$(timed - 50)" "$(timed a 100)" "$(timed b 100)" "$(timed c 100)"
    write_run new "$(timed - 50 200)" "$(timed a 150 600)" "$(timed b 100 400)" "$(timed c 100 400)"
    run -0 pretally compare --threshold cpu_ns=60% base new
    write_run new "$(timed - 50 200)" "$(timed a 150 1100)" "$(timed b 100 400)" "$(timed c 100 400)"
    run -1 pretally compare --threshold cpu_ns=60% base new
    [[ ${lines[3]} == a\ *wall_ns*worse ]]
}

@test "a test that swings far more than the others may be off in a whole run" {
    write_among_steady base 100,130,80,110,90 {b..f}
    write_among_steady new 210,270,170,230,190 {b..f}
    assert_notable 0 "a cpu_ns uncertain"
    write_among_steady new 320,410,260,350,290 {b..f}
    assert_notable 1 "a cpu_ns worse"
}

@test "a threefold rise fails although the CPU ran at half speed in two of its repeats" {
    write_among_steady base 11,12,11,12,11 {b..t}
    write_among_steady new 32,33,66,64,34 {b..t}
    assert_notable 1 "a cpu_ns worse"
    write_among_steady new 22,23,44,43,23 {b..t}
    assert_notable 0 "a cpu_ns uncertain"
}

@test "a slower CPU is not taken for work that a test gained, so it hides no sleep" {
    write_run base "$(timed - 50)" "$(timed a 100)" "$(timed b 100)" "$(timed c 100)"
    write_run new "$(timed - 100)" "$(timed a 200 380)" "$(timed b 200)" "$(timed c 200)"
    run -1 pretally compare base new
    [[ ${lines[3]} == a\ *wall_ns*worse ]]
}

@test "one run a side: a large rise in all is a warning on the first line, in every format" {
    write_run base "a page-faults=500 cpu_ms=100" "b page-faults=500 cpu_ms=100"
    write_run new "a page-faults=500 cpu_ms=400" "b page-faults=500 cpu_ms=400"
    local format
    for format in text markdown; do
        run -0 pretally compare --format $format base new
        assert_contains "${lines[0]}" "CPU time rose by 300% in all"
    done
    for format in json html; do
        assert_contains "$(pretally compare --format $format base new)" "CPU time rose by 300% in all"
    done
    write_run new "a page-faults=500 cpu_ms=130" "b page-faults=500 cpu_ms=130"
    run -0 pretally compare base new
    assert_equal "${lines[0]}" "Passed: 2 same"
}

@test "tiny changes are not uncertain, and take no part in the geometric mean" {
    write_run base "a page-faults=2,2,2 cpu_ms=0.1,0.1,0.1" "b page-faults=0,0,0 cpu_ms=0,0,0" \
        "c page-faults=1000,1000,1000 cpu_ms=50,50,50 wall_ms=1,1,1"
    write_run new "a page-faults=2,11,20 cpu_ms=0.2,0.2,0.2" "b page-faults=0,1,0 cpu_ms=0,0,0.1" \
        "c page-faults=1010,1010,1010 cpu_ms=55,55,55 wall_ms=9,9,9"
    assert_notable 0 none
    jq -e '.geometric_means | map_values(if . then . * 1000 | round else . end)
        == {"page-faults": 10, cpu_ns: 100, wall_ns: null}' <<<"$output"
}

@test "a mean of less than one fault is shown as it is, and takes no part in the geometric mean" {
    write_run base "a page-faults=0,1,0,0" "b page-faults=1000,1000,1000,1000"
    write_run new "a page-faults=200,200,200,200" "b page-faults=1010,1010,1010,1010"
    run -1 pretally compare -e faults base new
    assert_equal "${lines[1]}" "geometric mean: page-faults +1.0%"
    [[ ${lines[3]} == a\ *\ 0.25\ *200\ *800x* ]]
}

@test "text leads with the geometric mean and what changed, and counts the rest" {
    write_run base {a..i}" page-faults=1000,1000,1000"
    write_run new "a page-faults=4000,4000,4000" {b..h}" page-faults=900,1100,1300" \
        "i page-faults=1000,1000,1000"
    run -1 pretally compare -e faults base new
    assert_equal "${lines[0]}" "Failed: 1 worse, 7 uncertain, 1 same"
    assert_equal "${lines[1]}" "geometric mean: page-faults +25.6%"
    assert_equal "${lines[9]}" "(and 3 more, which --all lists)"
    run -1 pretally compare -e faults --all base new
    [[ ${lines[11]} == i\ *same ]]
}
