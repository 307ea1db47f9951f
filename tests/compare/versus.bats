#!/usr/bin/env bats
# shellcheck disable=SC2016
source "$BATS_TEST_DIRNAME/../lib/compare.bash"

# Its work is measured in its own CPU time, so that the machine's speed does not matter.
export HOT=$PROGRAMS/hot
WIDE=(--threshold 30%)

# versus STATUS ARGUMENT...: the JSON is then in $output, and the messages in $stderr.
versus() {
    run "-$1" --separate-stderr timeout 100 pretally versus --format json "${WIDE[@]}" "${@:2}"
    stderr=${stderr-}
}

# The changes that are neither "same" nor the harness's.
notable() {
    json_value '[.changes[] | select(.key.test and .verdict != "same" and .verdict != "uncertain")
        | "\(.key.test) \(.event) \(.verdict)"] | sort | join(", ") | if . == "" then "none" else . end' \
        echo "$output"
}

tests_met() {
    output_of jq -rs 'map(select(.type == "run") | "\(.tests_met) of \(.tests_shared)") | unique[]' \
        pretally.versus/base/run.*.jsonl
}

# ctest_suite FOLDER 'NAME STEP...'...: tests are known by their commands, so each gets its own.
ctest_suite() {
    local test
    mkdir "$1"
    for test in "${@:2}"; do
        ln -s "$HOT" "$1/${test%% *}"
        echo "add_test(${test%% *} $PWD/$1/$test)"
    done >"$1/CTestTestfile.cmake"
}

@test "under CTest, a rise fails and is named, and compare gives the same from the records" {
    depends_on_noise
    require_program ctest
    ctest_suite old 'a first=20' 'b first=20' 'c first=20'
    ctest_suite new 'a first=20' 'b first=20 second=30' 'c first=20'
    versus 1 -e cpu_ns 'ctest --test-dir old' 'ctest --test-dir new'
    assert_equal "$(notable)" "b cpu_ns worse"
    assert_equal "$(json_value .paired echo "$output")" true
    assert_equal "$(tests_met)" "3 of 3"
    assert_equal "$(pretally compare --format json "${WIDE[@]}" -e cpu_ns pretally.versus/{base,new})" \
        "$output"
    assert_contains "$(<pretally.versus/new/output.log)" "100% tests passed"
    assert_equal "$(echo pretally.versus/*)" "$(echo pretally.versus/{base,new})"
}

@test "under pytest, tests in one process meet too" {
    depends_on_noise
    "$PYTHON" -c 'import pytest' || not_installed pytest
    local side
    for side in old:0.01 new:0.05; do
        mkdir "${side%:*}"
        cat >"${side%:*}/test_it.py" <<EOF
import time
def spin(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end: pass
def test_same(): spin(0.01)
def test_grown(): spin(${side#*:})
EOF
    done
    local pytest="PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 $PYTHON -m pytest -p no:cacheprovider"
    versus 1 -r 4 -e cpu_ns "cd old && $pytest" "cd new && $pytest"
    assert_equal "$(notable)" "test_it.py::test_grown cpu_ns worse"
    assert_equal "$(tests_met)" "2 of 2"
}

@test "it stops when all is decided, and takes -r for the number of rounds" {
    depends_on_noise
    versus 0 -e cpu_ns '$HOT first=20' '$HOT first=20'
    assert_between "$(json_value .repeats.base echo "$output")" 8 12
    versus 0 -r 3 '$HOT first=5' '$HOT first=5'
    assert_equal "$(json_value .repeats echo "$output")" '{"base":3,"new":3}'
}

@test "it goes on while a rise is uncertain, up to the limit" {
    depends_on_noise
    versus 0 -e cpu_ns '$HOT first=10' \
        'if [ -s flag ]; then : >flag; $HOT first=1; else echo >flag; $HOT first=150; fi'
    assert_equal "$(json_value '[.repeats.new, .changes[0].verdict]' echo "$output")" '[30,"uncertain"]'
}

@test "the sides share one CPU and swap their order, but not in turns" {
    local look='grep Cpus_allowed_list /proc/self/status >>cpus'
    versus 0 -r 2 -e cpu_ns "$look" "$look"
    [[ $(sort -u cpus) =~ ^Cpus_allowed_list:.[0-9]+$ ]]
    assert_contains "$output" "lost parallelism does not show"
    rm cpus
    versus 0 -r 4 -e cpu_ns --in-turns "$look; printf b >>order" "$look; printf n >>order"
    assert_equal "$(sort -u cpus)" "$(grep Cpus_allowed_list /proc/self/status)"
    assert_equal "$(<order)" bnbnnbbnnb
    assert_lacks "$output" "lost parallelism"
}

@test "a wait is charged to no test, and not to the harness" {
    depends_on_noise
    local rest='PRETALLY_TEST=process /bin/true; $HOT test=phase first=1'
    versus 1 -r 4 "PRETALLY_TEST=slow sleep 0.01; $rest" "PRETALLY_TEST=slow sleep 0.3; $rest"
    assert_equal "$(notable)" "slow wall_ns worse"
    assert_equal "$(json_value '[.changes[] | select(.event == "wall_ns" and .key.test != "slow")
        | .base < 1.5e8]' echo "$output")" '[true,true,true]'
    versus 1 -r 4 '$HOT test=a first=1 test=b first=1' '$HOT test=a first=150 test=b first=1'
    assert_between "$(report_value '.rows[] | select(.key.test == "b") | .usage.wall_ns / 1e6 | floor' \
        --by test pretally.versus/base)" 0 100
}

@test "added, removed and reordered tests do not keep the others from meeting" {
    require_program ctest
    ctest_suite old {gone,a,b,c,moved}' first=5'
    ctest_suite new {moved,a,added,b,c}' first=5'
    versus 1 -r 2 -e cpu_ns 'ctest --test-dir old' 'ctest --test-dir new'
    assert_equal "$(notable)" "added cpu_ns new, gone cpu_ns missing"
    assert_equal "$(tests_met)" "3 of 4"
}

@test "a parallel runner, even in a random order, comes to its end" {
    require_program ctest
    ctest_suite old {a,b,c,d,e,f}' first=5'
    ctest_suite new {a,b,c,d,e,f}' first=5'
    versus 0 -r 3 -e cpu_ns 'ctest -j3 --test-dir old' 'ctest -j2 --schedule-random --test-dir new'
    assert_equal "$(notable)" none
}

@test "a side that hangs is ended with all that it started, and fails" {
    versus 1 --timeout 1 'PRETALLY_TEST=a /bin/true; PRETALLY_TEST=b /bin/true' \
        'PRETALLY_TEST=a /bin/true; if [ -e warm ]; then echo stuck; sleep 100 & echo $! >pid; wait; fi
         : >warm; PRETALLY_TEST=b /bin/true'
    assert_contains "$stderr" "it was stopped after 1 s (--timeout allows more)"
    assert_contains "$stderr" "| stuck"
    [[ $(<pid) && $(ps -o state= -p "$(<pid)") != [RS] ]]
}

@test "a side that crashes or fails does not pass as the cheaper one" {
    run -1 pretally versus -r 4 '$HOT first=5' 'exec $HOT first=1 kill'
    assert_contains "$output" "it died of signal 9"
    run -1 pretally versus -r 4 '$HOT first=5' 'seq 100; exit 3'
    assert_contains "$output" "Failed, since NEW's command fails"
    assert_contains "$output" $'| 99\n'
    assert_lacks "$output" $'| 50\n'
    run -1 pretally versus -r 2 'cd nowhere && pytest' 'cd nowhere && pytest'
    assert_contains "$output" "Failed, since both commands fail"
}

@test "a test that fails on both sides is a warning, and hides no crash" {
    local failing='PRETALLY_TEST=b $HOT first=5; false'
    run -0 --separate-stderr pretally versus -r 3 "${WIDE[@]}" "$failing" "$failing"
    assert_contains "${lines[0]}" "warning: NEW's command failed in 3 of 3 rounds"
    run -1 --separate-stderr pretally versus -r 3 "PRETALLY_TEST=a sh -c :; $failing" \
        "PRETALLY_TEST=a sh -c 'kill -SEGV \$\$'; $failing"
    assert_contains "${lines[0]}" "Failed, since a process crashes in NEW"
}

@test "a test that starts with a pipeline waits as a whole" {
    depends_on_noise
    local piped='export PRETALLY_TEST=b; $HOT first=1 | cat'
    versus 0 -r 3 "PRETALLY_TEST=a sleep 0.3; $piped" "PRETALLY_TEST=a sleep 0.001; $piped"
    assert_equal "$(json_value '.changes[] | select(.event == "wall_ns" and .key.test == "b")
        | .new < 1.5e8' echo "$output")" true
}

@test "the work of a program without the shim is judged in the whole command" {
    depends_on_noise
    versus 1 -r 4 'env -i $HOT first=30' 'env -i $HOT first=90'
    assert_equal "$(json_value '.changes[] | select(.key == null) | [.event, .verdict]' echo "$output")" \
        '["cpu_ns","worse"]'
    assert_equal "$(json_value '.changes[] | select(.key == null).causes[0].symbol' echo "$output")" first
    assert_equal "$(json_value '.geometric_means.cpu_ns > 1' echo "$output")" true
    assert_lacks "$output" "mostly waiting"
    run -0 --separate-stderr pretally versus -r 3 "${WIDE[@]}" 'env -i $HOT first=30' 'env -i $HOT first=30'
    assert_contains "${lines[0]}" "of the CPU time is in processes that left no counts"
    counted -r 4 -o less -- sh -c 'env -i $HOT first=30'
    counted -r 4 -o more -- sh -c 'env -i $HOT first=120'
    run -1 pretally compare less more
    [[ $output =~ \(all\)\ +cpu_ns[^$'\n']*worse ]]
}

@test "the whole command is judged without an added test, and not with excluded programs" {
    depends_on_noise
    local hidden='PRETALLY_TEST=a sh -c "env -i $HOT first=$0; :"; PRETALLY_TEST=b $HOT first=5'
    counted -r 4 -o base -- sh -c "$hidden" 30
    counted -r 4 -o new -- sh -c "$hidden; PRETALLY_TEST=c \$HOT first=200" 150
    run -1 pretally compare --format json base new
    assert_between "$(json_value '.changes[] | select(.key == null and .verdict == "worse").new / 1e6 | round' \
        echo "$output")" 150 300
    counted -r 4 -o new --exclude unrelated -- sh -c "$hidden" 150
    run -0 pretally compare -e cpu_ns --threshold 900% base new
    assert_contains "${lines[0]}" "left no counts, and is not judged, though the command's rose by"
    assert_contains "$output" "it holds excluded programs too"
}

@test "tests keep their names when the filter leaves the runner out" {
    require_program ctest
    ctest_suite old {a,b}' first=1'
    ctest_suite new {a,b}' first=1'
    versus 0 -r 2 -e cpu_ns --threshold 900% --exclude ctest 'ctest --test-dir old' 'cd new && X=1 ctest | cat'
    assert_equal "$(json_value '[.changes[] | select(.low).key.test | values] | sort' echo "$output")" '["a","b"]'
    run -0 --separate-stderr pretally versus -r 2 --threshold 900% --exclude ctest \
        'ctest --test-dir old -R typo' 'ctest --test-dir new -R typo'
    assert_contains "${lines[0]}" "warning: the runner's tests were not seen"
}

@test "a runner that ran no test does not pass" {
    require_program ctest
    ctest_suite old 'a first=1'
    versus 1 -r 2 'ctest --test-dir old -R typo' 'ctest --test-dir old -R typo'
    assert_contains "$output" "ctest ran no test; check its folder and its filters"
    run -1 --separate-stderr pretally versus -r 2 ctest ctest
    assert_contains "${lines[0]}" "Failed, since ctest ran no test"
    assert_equal "$(grep -c 'ctest lists no tests' <<<"$stderr")" 1
    run -0 pretally compare --by total --threshold 900% pretally.versus/{base,new}
    run -0 pretally versus -r 2 --threshold 900% 'ctest --version' 'ctest --version'
    assert_lacks "$output" "no test"
}

@test "a few page faults more do not fail, unless they have a threshold" {
    local faults=page-faults=20,20,20,20,20,20,20,20 side
    write_run base "a $faults" "b $faults"
    write_run new "a ${faults//20/30}" "b ${faults//20/40}"
    for side in base new; do
        jq -nc '{type: "run", version: 1, run: "1", repeat: range(1; 9), status: 0, versus: "7"}' >>$side
    done
    assert_notable 1 "b page-faults worse"
    assert_contains "$output" "run versus with PRETALLY_SAMPLE=page-faults"
    assert_notable 1 "b page-faults worse, a page-faults worse" --threshold page-faults=2%
}

@test "it can compare by symbol" {
    depends_on_noise
    versus 1 -r 3 --by symbol '$HOT first=20' '$HOT first=80'
    assert_equal "$(json_value '.changes[0].key.symbol' echo "$output")" first
}

@test "earlier records move aside with their log, and a folder of the user's is refused" {
    pretally versus -r 2 "${WIDE[@]}" 'echo earlier' 'echo earlier' >verdict.txt
    mv verdict.txt pretally.versus/base
    versus 0 -r 2 'echo later' 'echo later'
    echo "$output" >pretally.versus/new/verdict.json
    versus 0 -r 2 'echo later' 'echo later'
    assert_contains "$(<pretally.versus/base.1/output.log)" earlier
    mkdir base
    echo precious >base/output.log
    run -2 pretally versus -o . true true
    assert_contains "$output" "which holds other files, such as output.log"
    assert_equal "$(cat base/*)" precious
}

@test "being suspended is no hang" {
    local side='if [ -e warm ]; then touch running; fi; PRETALLY_TEST=a sleep 0.05; touch warm'
    "$BUILD/pretally" versus -r 4 --timeout 2 -e cpu_ns --threshold 900% "$side" "$side" 3>&- &
    local tool=$!
    timeout 30 sh -c 'until [ -e running ]; do sleep 0.01; done'
    kill -STOP "$tool"
    sleep 2.5
    kill -CONT "$tool"
    wait "$tool"
}

@test "sides that cannot run at once are told to take turns" {
    local exclusive='mkdir lock && sleep 0.2 && rmdir lock'
    run -2 pretally versus "$exclusive" "$exclusive"
    assert_contains "$output" "passes alone, but fails beside"
    assert_contains "$output" "File exists"
    assert_contains "$output" "use --in-turns"
    versus 0 --in-turns -r 2 "$exclusive" "$exclusive"
}

@test "an interruption ends both sides, and keeps the rounds so far" {
    local side='$HOT first=5; echo >>rounds; [ $(wc -l <rounds) -lt 9 ] ||
        { sleep 100 & echo $! >>pids; wait; }'
    env --default-signal=INT "$BUILD/pretally" versus "${WIDE[@]}" "$side" "$side" 2>messages 3>&- &
    local tool=$!
    timeout 30 sh -c 'until [ "$(cat pids 2>&1 | wc -l)" -ge 2 ]; do sleep 0.05; done'
    kill -INT "$tool"
    wait "$tool" || assert_equal $? 130
    assert_equal "$(ps -o state= -p "$(paste -sd, pids)" | grep -c S)" 0
    assert_contains "$(<messages)" "judges the rounds so far"
    assert_equal "$(json_value .repeats.new pretally compare --format json -e cpu_ns "${WIDE[@]}" \
        pretally.versus/{base,new})" 3
}

@test "a terminal shows the progress" {
    require_program script
    run -0 script -qec "pretally versus -r 2 --threshold 50% true true" /dev/null
    assert_contains "$output" "round 2 of 2"
}

@test "mistakes are refused before any round" {
    run -2 pretally versus ctest --test-dir base
    run -2 pretally versus 'touch ran'
    assert_contains "$output" "versus needs two commands"
    run -2 pretally versus ' ' 'touch ran'
    assert_contains "$output" "BASE's command is empty"
    local option
    for option in --repeat=1 --format=pdf --threshold=x --by=pid --cpu=4000 --timeout=0 --dir=; do
        run -2 pretally versus "$option" 'touch ran' 'touch ran'
    done
    [[ ! -e ran ]]
    run -2 pretally versus true no-such-program
    assert_contains "$output" "cannot run NEW"
    run -2 pretally versus --include typo true true
    assert_contains "$output" "none of BASE's programs was counted"
    run -2 pretally versus -e nonsense true true
    assert_contains "$output" "no count of 'nonsense'"
}
