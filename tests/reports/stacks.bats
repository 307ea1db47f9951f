#!/usr/bin/env bats
# Reading call stacks: totals, the keys `stack` and `module`, and the formats for other tools.
# shellcheck source=../lib/stacks.bash
source "$BATS_TEST_DIRNAME/../lib/stacks.bash"

setup_file() {
    unset "${!PRETALLY_@}"
    LD_LIBRARY_PATH=$PROGRAMS pretally run -q --stacks --sample=cpu-clock:u -o "$BATS_FILE_TMPDIR/records" -- \
        "$PROGRAMS/stacked" left=50 right=50 deep=100 opened=100
}

setup() {
    common_setup
    cp -r "$BATS_FILE_TMPDIR/records" pretally.out
}

total_percent() {
    report_value "(.rows[] | select(.key.$1 == \"$2\").total_samples) * 100 / .total.samples | round" --by "$1"
}

@test "a function that only calls has a row, and a recursive one has each sample once" {
    assert_between "$(total_percent symbol left)" 10 15
    assert_between "$(total_percent symbol right)" 34 41
    assert_between "$(total_percent symbol descend)" 22 28
    assert_between "$(total_percent symbol main)" 96 100
    assert_equal "$(report_value '.rows[] | select(.key.symbol == "right").samples' --by symbol)" 0
    assert_equal "$(report_value '.total.samples == ([.rows[].samples] | add)' --by symbol)" true
}

@test "the text has self and total, and sorts by either" {
    run -0 pretally report --by symbol
    [[ ${lines[1]} =~ self.*total && ${lines[2]} == "spin "* ]] || fail "$output"
    assert_equal "$(report_value '[.rows[].total_samples] | . == (sort | reverse)' --by symbol --sort total)" true
}

@test "totals are kept apart by the other keys" {
    assert_equal "$(report_value '[.rows[] | select(.key.symbol == "spin").key.test] | sort' --by test,symbol)" \
        '["deep","left","right"]'
}

@test "module needs no stacks, and with them has totals" {
    assert_equal "$(hot module)" "libhot.so | stacked"
    assert_between "$(total_percent module stacked)" 96 100
    LD_LIBRARY_PATH=$PROGRAMS sampled "$PROGRAMS/stacked" left=60 opened=20
    assert_equal "$(hot test,module)" "left stacked | opened libhot.so"
    assert_equal "$(report_value '.rows[0] | has("total_samples")' --by module)" false
}

@test "stack and module combine with every key, and keep every sample" {
    local all key
    all=$(report_value .total.samples --by symbol)
    for key in exe process thread test label host rank repeat cpu core socket symbol line line=outer module; do
        assert_equal "$(report_value '[.rows[].samples] | add' --by "$key,stack")" "$all"
        assert_equal "$(report_value '[.rows[].samples] | add' --by "module,$key")" "$all"
    done
}

@test "two programs' stacks of the same names are one row" {
    cp "$PROGRAMS/stacked" twin
    pretally run -q --append --stacks --sample=cpu-clock:u -- ./twin left=30
    assert_equal "$(report_value '[.rows[].key.stack] | length == (unique | length)' --by stack)" true
    assert_equal "$(report_value '[.rows[] | select(.key.stack | endswith("left;spin")).key.exe] | sort' --by exe,stack)" \
        '["stacked","twin"]'
}

@test "without stacks, the remedy is named; and programs that lack them are a gap" {
    pretally run -q --append --sample=cpu-clock:u -- "$PROGRAMS/stacked" left=30
    run -1 pretally report --strict --by stack
    assert_contains "$output" "recorded without stacks"
    sampled "$PROGRAMS/stacked" left=5
    for option in --by=stack --format=folded --format=pprof; do
        run -2 pretally report "$option"
        assert_contains "$output" "run --stacks"
    done
    run -2 pretally run --sample --by stack -- true
    assert_contains "$output" "add --stacks"
}

@test "folded has a line for each stack, under the other keys, with names that cannot break it" {
    pretally report --top 1 -o pretally.out/all.folded
    assert_equal "$(awk '{ sum += $NF } END { print sum }' pretally.out/all.folded)" \
        "$(report_value .total.samples --by symbol)"
    grep -qE "$FROM_START;right;spin [0-9]+$" pretally.out/all.folded
    pretally report --strict >/dev/null
    sed -i 's/"symbol":"spin"/"symbol":"a;b\\nc 7"/' pretally.out/run.*
    assert_contains "$(pretally report --format folded --by test)" 'right;_start;'
    assert_contains "$(pretally report --format folded)" ';right;a:b\x0ac 7 '
}

@test "go tool pprof reads the profile, with its labels" {
    require_program go
    pretally report --by test,rank --top 1 -o pretally.out/all.pprof
    pretally report --strict >/dev/null
    run -0 --separate-stderr go tool pprof -top -cum -sample_index=samples pretally.out/all.pprof
    assert_contains "$output" "of $(report_value .total.samples --by symbol) total"
    assert_equal "$(awk '$NF == "right" { print $4 }' <<<"$output")" \
        "$(report_value '.rows[] | select(.key.symbol == "right").total_samples' --by symbol)"
    run -0 go tool pprof -traces -tagfocus=test=left pretally.out/all.pprof
    [[ $output =~ [0-9]ms\ +spin[[:space:]]+left[[:space:]]+main ]] || fail "$output"
    assert_lacks "$output" descend
}

@test "compare judges functions by their own samples, and refuses single stacks" {
    assert_lacks "$(output_of pretally compare --all --by symbol pretally.out pretally.out)" _start
    run -2 pretally compare --by stack pretally.out pretally.out
    assert_contains "$output" "--by symbol"
}
