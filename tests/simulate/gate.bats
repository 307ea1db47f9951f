#!/usr/bin/env bats
# Functions, lines, comparisons and exports from simulated records.
source "$BATS_TEST_DIRNAME/../lib/simulate.bash"

# write_suite FOLDER RIGHT: the second test spins RIGHT times for right().
write_suite() {
    mkdir "$1"
    printf "add_test(%s $PROGRAMS/two_callers 1000000 %s)\n" steady 2000000 planted "$2" >"$1/CTestTestfile.cmake"
}

setup_file() {
    command -v valgrind ctest >/dev/null || return 0
    cd "$BATS_FILE_TMPDIR" || return
    write_suite before 1000000
    write_suite after 1002200
    pretally run --simulate -q --exclude ctest -o base -- ctest --test-dir before
    pretally run --simulate -q --exclude ctest -o new -- ctest --test-dir after
}

use_records() {
    require_program ctest
    cp -r "$BATS_FILE_TMPDIR"/{base,new} .
}

@test "a test whose own command runs natively keeps its name, and its count is exact" {
    require_program ctest
    local side
    for side in before:1000000 a-longer-name:1002200; do
        mkdir "${side%:*}"
        echo "add_test(wrapped env SIDE=$side timeout 99 $PROGRAMS/two_callers 1000000 ${side#*:})
            add_test(steady env SIDE=$side timeout 99 $PROGRAMS/two_callers 1000 1000)" >"${side%:*}/CTestTestfile.cmake"
        pretally run --simulate -q --include two_callers -o "${side#*:}" -- ctest --test-dir "${side%:*}"
    done
    run -1 pretally compare --threshold 0.05% --format json 1000000 1002200
    assert_equal "$(jq -c '.changes | map([.key.test, .verdict, .base == .new])' <<<"$output")" \
        '[["wrapped","worse",false],["steady","same",true]]'
}

@test "functions and lines have exact weights, which add up to the count" {
    use_records
    local of_spin='.rows[] | select(.key.symbol == "spin") | .weight'
    assert_equal $(($(report_value "$of_spin" --by symbol new) - $(report_value "$of_spin" --by symbol base))) 2200
    assert_equal "$(report_value '.rows[0] | [.weight, (.key.line | test("two_callers.c:(8|10)$"))]' --by line base)" \
        '[5000000,true]'
    assert_equal "$(report_value '[.rows[].weight] | add' --by test,symbol base)" "$(event_total instructions:sim base)"
    pretally merge -o base.jsonl base
    assert_equal "$(report_value .rows --by line base.jsonl)" "$(report_value .rows --by line base)"
}

@test "a simulation claims no CPU or thread for its counts, and names the real CPU model" {
    use_records
    assert_equal "$(report_value '[.rows[].key.cpu] | unique' --by cpu,symbol base)" '[null]'
    assert_equal "$(report_value '[.rows[].key | .thread, .tid] | unique' --by thread,symbol base)" '[null]'
    assert_contains "$(pretally report --by thread,symbol base)" "does not tell CPUs or threads apart"
    for key in thread socket interval; do
        run -2 pretally report --by "$key" base
        assert_contains "$output" "--by $key cannot divide simulated counts"
    done
    assert_equal "$(cat base/two_callers.* base/run.* | jq -sc 'map(.cpu_model | values) | [length, (unique | length)]')" \
        '[3,1]'
}

@test "a source file has one name, however it was included" {
    mkdir tests
    echo 'int main(void) { return 0; }' >main.c
    echo '#include "../main.c"' >tests/check.c
    cc -g -o check tests/check.c
    simulate -- ./check
    assert_equal "$(report_value '[.rows[].key | select(.symbol == "main").line]' --by symbol,line)" \
        "[\"$PWD/main.c:1\"]"
}

@test "a rise of 0.1% fails from one run a side, with its function and its caller" {
    use_records
    assert_notable 1 "planted instructions:sim worse" --threshold 0.05%
    assert_equal "$(jq -c '.changes[0] | [.new - .base, (.causes[] | .symbol, .callers[], .new - .base)]' <<<"$output")" \
        '[2200,"spin","right","main",2200]'
    run -1 pretally compare --threshold 0.05% base new
    assert_contains "$(tr -s ' ' <<<"$output")" "+0.11% exact worse"
    assert_notable 0 none
    assert_contains "$output" "--threshold 0.05% can fail it"
    assert_notable 1 "planted instructions:sim worse" -e instructions --threshold instructions=0%
    run -1 pretally compare --by symbol --threshold 0.01% base new
    assert_contains "$(tr -s ' ' <<<"$output")" "+0.04% exact worse"
    run -1 pretally compare --format json --by symbol --threshold 0.01% base new
    assert_equal "$(jq -c '[.changes[] | select(.verdict != "same") | [.key.symbol, .verdict]]' <<<"$output")" \
        '[["spin","worse"]]'
}

@test "a cause's callers are those that gained, and none is named where the calls leave doubt" {
    simulate -o base -- "$PROGRAMS/call_scenes" 00000
    simulate -o new -- "$PROGRAMS/call_scenes" 10000
    pretally merge -o new.jsonl new
    for side in new new.jsonl; do
        run -1 pretally compare --format json base "$side"
        assert_equal "$(jq -r '.changes | sort_by(.key.test)[] | select(.verdict == "worse") | .key.test + ": "
            + (.causes | map([.symbol] + .callers | join(" < ")) | join(", "))' <<<"$output")" \
            "by both alike: leaf < middle
by the smaller caller: middle < small < main
crossed: leaf < middle < small < main, middle
in a recursion: value < parse < main"
    done
}

@test "what a simulation lacks is said in its own words, and not in those of samples" {
    strip -o stripped "$PROGRAMS/two_callers"
    run -2 simulate --by line=outer -- touch started
    assert_contains "$output" "which a simulation does not record"
    [[ ! -e started ]]
    simulate -- ./stripped 2000000 2000000
    run -2 pretally report --by line=outer
    assert_contains "$output" "try --by symbol,line"
    run -0 pretally report --by symbol --format json
    assert_contains "$output" "99% of the simulated work is in binaries without symbols"
    assert_contains "$output" "debug packages and simulate again"
}

@test "the pages keep every digit of a large exact count, and call its change exact" {
    command -v chromium chromium-browser >/dev/null || not_installed Chromium
    simulate --stacks -o base -- "$PROGRAMS/two_callers" 2 2
    simulate --stacks -o new -- "$PROGRAMS/two_callers" 2 123456794
    local total
    total=$(report_value .total.weight --by symbol new | sed -E 's/(...)(...)$/,\1,\2/')
    pretally report -o report.html new
    run -0 "$PYTHON" "$ROOT/tests/reports/browser.py" report.html 'one("#flames").textContent'
    assert_contains "$output" "$total"
    run -1 pretally compare -o changes.html base new
    run -0 "$PYTHON" "$ROOT/tests/reports/browser.py" changes.html 'one("tbody").textContent'
    assert_contains "$output" "$total"
    assert_contains "$output" "xexact"
    assert_contains "$output" "+123,456,792"
}

@test "simulated counts are never compared with real ones, and another Valgrind gets a warning" {
    use_records
    mkdir real
    cat base/* | jq -c 'del(.valgrind)' | sed 's/instructions:sim/instructions/' >real/all.jsonl
    run -1 pretally compare real new
    assert_contains "${lines[0]}" "only NEW was simulated"
    assert_equal "$(report_value '.total.events | map_values(.value / 1e6 | floor)' real new)" \
        '{"instructions":5,"instructions:sim":5}'
    sed -i 's/"valgrind":"[^"]*"/"valgrind":"3.1.0"/' base/run.*
    assert_notable 0 none
    assert_equal "$(jq -c '.notes[] | select(.kind == "valgrind") | .warning' <<<"$output")" true
}

@test "the exports for trackers have the exact count" {
    use_records
    local count
    count=$(report_value ".rows[] | select(.key.test == \"planted\") | $SIMULATED" --by test new)
    assert_equal "$(json_value .planted pretally report --by test --format bencher new)" \
        "{\"instructions:sim\":{\"value\":$count}}"
    assert_equal "$(json_value 'map(select(.name == "planted: instructions:sim").value)' \
        pretally report --by test --format github-benchmark new)" "[$count]"
}

@test "with --stacks, a function's total holds all that it called" {
    simulate --stacks -- "$PROGRAMS/two_callers" 1000000 2000000
    assert_equal "$(report_value '[.rows[] | select(.key.symbol | IN("left", "right", "main"))
        | [.key.symbol, (.total_weight / 1e6 | floor)]] | sort' --by symbol)" '[["left",1],["main",3],["right",2]]'
}

@test "versus --simulate takes one round, and fails when a side does" {
    run -1 --separate-stderr pretally versus --simulate --include two_callers --threshold 0.05% --format json \
        "$PROGRAMS/two_callers 1000000 1000000" "$PROGRAMS/two_callers 1002200 1000000"
    assert_equal "$(jq -c '[.repeats.new, (.changes[] | .event, .verdict, .new - .base, .causes[0].callers[0])]' \
        <<<"$output")" '[1,"instructions:sim","worse",2200,"left"]'
    run -1 pretally versus --simulate --stacks --include two_callers "$PROGRAMS/two_callers 2 2" "$PROGRAMS/two_callers"
    assert_contains "$output" "NEW's command fails"
}
