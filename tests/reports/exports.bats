#!/usr/bin/env bats
# report's formats for the tools that track benchmarks.
source "$BATS_TEST_DIRNAME/../lib/suites.bash"

setup() {
    suites_setup
    write_run records 'a page-faults=90,100,110 task-clock=7,7,7' 'b"é page-faults=5,5,5 task-clock=lost,lost,lost'
}

exported() {
    pretally report --by test --sort key --format "$1" records | jq -c "$2"
}

@test "lit: a test for each row, and no metric for an absent count" {
    assert_equal "$(exported lit '.tests | map([.name, .code, .metrics["page-faults", "task-clock"]])')" \
        '[["a","PASS",100,7],["b\"é","PASS",5,null]]'
}

@test "lit: exec_time is the user time in seconds" {
    counted -- "$PAGES" 20000
    assert_equal "$(pretally report --format lit | jq '.tests[0].metrics.exec_time * 1e9 | round')" \
        "$(report_value .total.usage.user_ns)"
}

@test "samples are a sum of the repeats, and have that sum's deviation" {
    # shellcheck disable=SC2016
    pretally run -q -r 2 --sample=cpu-clock:u -- sh -c 'echo >>turns; exec "$0" first=$(($(wc -l <turns) * 30))' "$PROGRAMS/hot"
    local expected
    expected=$(report_value '[.rows[] | select(.key.symbol == "first").samples] | [2 * min, add, 2 * max]' --by repeat,symbol)
    assert_equal "$(pretally report --by symbol --top 1 --format bencher |
        jq -c '.[].samples | [.lower_value, .value, .upper_value] | map(round)')" "$expected"
}

@test "Bencher: both of its versions" {
    assert_equal "$(exported bencher '.a["page-faults"] | map_values(. + 0)')" '{"value":100,"lower_value":90,"upper_value":110}'
    assert_equal "$(exported bencher 'map_values(keys)')" \
        '{"a":["page-faults","task-clock"],"b\"é":["page-faults"]}'
    assert_equal "$(exported bencher-v1 '.a[0].measures["page-faults"].value')" 100
}

@test "github-action-benchmark: an entry for each row and event" {
    assert_equal "$(exported github-benchmark 'map([.name, .unit, .value, .range])')" \
        '[["a: page-faults","count",100,"± 10.0"],["a: task-clock","ns",7,"± 0.0"],["b\"é: page-faults","count",5,"± 0.0"]]'
}

@test "names are unique" {
    write_run records '(harness) page-faults=1' '- page-faults=2'
    assert_equal "$(exported bencher keys)" '["(harness)","(harness) #2"]'
}
