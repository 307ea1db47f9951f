#!/usr/bin/env bats
# Real runtimes, unmodified.
# shellcheck source=../lib/sampling.bash
source "$BATS_TEST_DIRNAME/../lib/sampling.bash"

CLIENTS=$BATS_TEST_DIRNAME/clients

top_row() {
    report_value '.rows[0].key | .module + " " + .symbol' --by symbol
}

@test "oneDNN reports its kernels through Intel's API" {
    [[ $(uname -m) == x86_64 ]] || skip "oneDNN speaks Intel's API only on x86-64"
    cc -o multiply "$CLIENTS/multiply.c" -ldnnl
    OMP_NUM_THREADS=1 sampled ./multiply
    [[ $(top_row) == "[jit] "*kern* || $(top_row) == "[jit] "*gemm* ]] || fail "$(top_row)"
}

@test "lli's jitdump gives methods and source lines" {
    depends_on_noise
    clang -g -c -emit-llvm -o program.bc "$CLIENTS/two_loops.c"
    JITDUMPDIR=$PWD sampled lli -jit-kind=mcjit program.bc
    local large small
    large=$(line_with "the large line" ../sampling/clients/two_loops.c)
    small=$(line_with "the small line" ../sampling/clients/two_loops.c)
    assert_equal "$(hot symbol,line)" "large ${large##*/} | small ${small##*/}"
    assert_between "$(report_value '.rows[0].samples * 100 / (.rows[0].samples + .rows[1].samples) |
        round' --by line)" 70 80
}

@test "node's jitdump and its perf map each name the hot function" {
    for flag in --perf-prof --perf-basic-prof; do
        sampled node "$flag" "$CLIENTS/spin.js"
        [[ $(top_row) == "[jit] "*churnNumbers*spin.js:2* ]] || fail "$flag: $(top_row)"
    done
}

@test "node's jitdump gives lines, though node 20 garbles their file's name" {
    sampled node --perf-prof "$CLIENTS/spin.js"
    assert_between "$(percent line spin.js:4)" 50 100
    assert_silent notes_of jit
}

@test "node's baseline code gets no lines, since those in the jitdump are its bytecode's" {
    sampled node --perf-prof --no-opt --always-sparkplug "$CLIENTS/spin.js"
    assert_equal "$(report_value '[.rows[].key | select(.symbol // "" | test("\\^churn")).line] |
        tojson' --by symbol,line)" "[null]"
}

@test "the hint for generated code is that of the runtime that is there" {
    sampled node "$CLIENTS/spin.js"
    assert_contains "$(notes_of "unknown code")" "for node, pass --perf-prof"
    sampled "$PROGRAMS/tiny_jit" map quiet run=40
    assert_contains "$(notes_of "unknown code")" "turn on the runtime's jitdump"
    echo | cc -shared -xc -o libjvm.so -
    LD_PRELOAD=$PWD/libjvm.so sampled "$PROGRAMS/tiny_jit" map quiet run=40
    assert_contains "$(notes_of "unknown code")" "for Java, pass"
}
