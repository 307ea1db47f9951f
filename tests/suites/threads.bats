#!/usr/bin/env bats
# Rust's own harness, whose tests are threads; node's runner; and runners that name no tests.
# shellcheck disable=SC2016
source "$BATS_TEST_DIRNAME/../lib/suites.bash"

# As cargo would name it.
setup_file() {
    command -v rustc >/dev/null || return 0
    export RUST_TESTS=$BATS_FILE_TMPDIR/demo-0123456789abcdef
    rustc --test -g -o "$RUST_TESTS" "$BATS_TEST_DIRNAME/rust/lib.rs"
}

need_rust() {
    [[ ${RUST_TESTS-} ]] || not_installed rustc
    # In Rust 1.63, a harness with one thread runs the tests in its own.
    export RUST_TEST_THREADS=4
}

ALIKE="demo names_are_alike::for_long::large=2, demo names_are_alike::for_long::small=1"
ALL="demo child=1, demo forked_child=1, $ALIKE, demo with_threads=3"

@test "cargo test: each test has its whole name, its threads and its children" {
    need_rust
    cargo new -q --lib --vcs none --edition 2021 --name two-words demo || not_installed cargo
    cp "$BATS_TEST_DIRNAME/rust/lib.rs" demo/src
    mkdir demo/tests
    echo '#[test] fn empty() {}' >demo/tests/outside.rs
    local cargo=(cargo test -q --offline --manifest-path demo/Cargo.toml --tests)
    "${cargo[@]}" --no-run
    counted -- "${cargo[@]}"
    assert_tests "${ALL//demo/two-words}, two-words::outside empty=0"
}

@test "Rust's tests have their own usage and samples, and the totals are those of any other key" {
    need_rust
    counted --sample=page-faults:u --sample-rate 10000 -- "$RUST_TESTS" names_are_alike threads
    assert_tests "$ALIKE, demo with_threads=3"
    assert_equal "$(report_value '[.rows[] | select(.key.test).usage.minor_faults / 1e4 | floor] |
        tojson' --by test --sort key)" "[2,1,3]"
    assert_equal "$(report_value '.total | [.events[].value, .usage] | tojson' --by test)" \
        "$(report_value '.total | [.events[].value, .usage] | tojson' --by exe)"
    # The kernel's own count of faults shows that the sum of the tests' counters lacks none.
    assert_between "$(report_value ".total | .usage.minor_faults - $FAULTS")" 0 1000
    assert_equal "$(report_value '[.rows[] | select(.key.symbol // "" | test("touch")).key.test] |
        unique | length, all' --by test,symbol | xargs)" "3 true"
}

@test "Rust's tests are named also by thread and in intervals, and under bare LD_PRELOAD" {
    need_rust
    counted --split thread -o threads -- "$RUST_TESTS"
    assert_tests "$ALL" threads
    counted --interval 10 -o intervals -- "$RUST_TESTS"
    assert_tests "$ALL" intervals
    preloaded PRETALLY_EVENTS=page-faults "$RUST_TESTS"
    assert_tests "$ALL"
}

@test "a thread that a Rust test leaves running stays in that test" {
    need_rust
    counted -- "$RUST_TESTS" --ignored --test-threads 2 handing_over
    assert_tests "demo handing_over::gives_work=0, demo handing_over::starts_worker=2"
}

@test "Rust tests that get no counters of their own are still in the total" {
    need_rust
    ulimit -n 1024
    local events
    events=page-faults$(printf ',software/config=9,name=dummy%d/' {1..60})
    pretally run -q -e "$events" -- "$RUST_TESTS" --test-threads 5
    assert_between "$(event_total page-faults)" 80000 89999
    assert_between "$(report_value "[.rows[] | select(.key.test)] | length" --by test)" 2 5
}

@test "a Rust program that is no harness has no tests, and an outer runner's name holds" {
    need_rust
    echo 'fn main() { std::thread::Builder::new().name("a worker with a long name".into())
        .spawn(|| ()).unwrap().join().unwrap() }' | rustc -o bench-0123456789abcdef -
    counted -o bench -- ./bench-0123456789abcdef
    assert_equal "$(report_value '[.rows[].key.test] | tojson' --by test bench)" '[null]'
    counted -- env TEST_TARGET=//demo:all "$RUST_TESTS" names_are_alike
    assert_tests "//demo:all=3"
    run -0 report_value '.rows[].key.test' --by test=inner
    assert_contains "$output" "for_long::large"
}

@test "node --test: each file is a test, with its children" {
    mkdir test
    for file in small:10000 large:20000; do
        echo "require('node:test')('one', () => { require('child_process').execFileSync(process.env.PAGES,
            ['${file#*:}']) })" >"test/${file%:*}.test.js"
    done
    counted -- node --test
    assert_equal "$(report_value "[.rows[] | select(.key.exe == \"pages\") |
        \"\(.key.test)=\($FAULTS / 1e4 | floor)\"] | join(\", \")" --by test,exe --sort key)" \
        "large.test.js=2, small.test.js=1"
}

@test "the summary says how a runner's tests could be named, unless they are" {
    printf '%s\n' 'import unittest' 'class A(unittest.TestCase):' '    def test_a(self): pass' >test_a.py
    run -0 pretally run -o plain -- "$PYTHON" -m unittest
    assert_contains "$output" "the tests of unittest have no names here; for a row for each, run"
    assert_contains "$(pretally report --by test plain)" "run the same tests with pytest"
    write_script mocha 'for name in $NAMES; do PRETALLY_TEST=$name $PAGES 1; done'
    run -0 pretally run -o nested -- sh -c './mocha; :'
    assert_contains "$output" "set process.env.PRETALLY_TEST"
    NAMES="a b" run -0 pretally run -o named -- sh -c './mocha; :'
    [[ $output != *"no names"* ]]
}
