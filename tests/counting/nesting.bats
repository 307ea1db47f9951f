#!/usr/bin/env bats
# Work that is recorded in another folder is in the outer report, or is a gap in it.
# shellcheck source=../lib/common.bash disable=SC2016
source "$BATS_TEST_DIRNAME/../lib/common.bash"

WORK=("$PROGRAMS/pages" 10000)

assert_elsewhere() {
    run -1 pretally report --strict outer
    assert_contains "$(grep 'recorded elsewhere' <<<"$output")" "$1"
}

assert_whole() {
    assert_equal "$(report_value "[.rows[] | select(.key.exe == \"pages\") | $FAULTS / 1e4 | floor]" \
        --strict "$@")" '[1]'
}

@test "a nested run is a gap, until its folder is reported too" {
    pretally run -q -o outer -- pretally run -q -o inner -- "${WORK[@]}"
    assert_elsewhere pages
    assert_whole inner
    assert_whole outer inner
    pretally run -q -o unrelated -- "${WORK[@]}"
    run -1 pretally report --strict outer unrelated
}

@test "the CPU time of a nested run, which the outer run has too, is counted once" {
    pretally run -q -r 2 -o outer -- sh -c '"$@"; true' - pretally run -q --append -o inner -- "${WORK[@]}"
    local outer_ms
    outer_ms=$(jq -s 'map(select(.type == "run").usage | .user_us + .system_us) | add / 1000' outer/*)
    assert_contains "$(pretally report outer inner)" "of the command's $(printf %.1f "$outer_ms") ms"
}

@test "a child with another folder is a gap, however it is started" {
    local start
    for start in 'os.execv(words[0], words)' 'subprocess.run(words)' \
        'os.waitpid(os.posix_spawn(words[0], words, os.environ), 0)' 'os.system(shlex.join(words))'; do
        rm -rf inner
        pretally run -q -o outer -- "$PYTHON" -c "import os, shlex, subprocess, sys
words = sys.argv[1:]
os.environ['PRETALLY_DIR'] = 'inner'
$start" "${WORK[@]}"
        assert_elsewhere "1 incomplete"
        assert_whole outer inner
    done
}

@test "a parent that is left out still names a child with another folder, if that starts" {
    pretally run -q -o outer --exclude env -- sh -c 'exec env PRETALLY_DIR=inner "$@"' - "${WORK[@]}"
    assert_elsewhere pages
    assert_whole outer inner
    pretally run -q -o outer --exclude env -- sh -c 'env PRETALLY_DIR=inner absent-command; true'
    pretally report --strict outer
}

@test "another spelling of the same folder is no gap" {
    pretally run -q -o outer -- env PRETALLY_DIR=./outer/ "${WORK[@]}"
    assert_whole outer
}

@test "the command of stat is counted, and that of stat --per-thread or hpmcount is a gap" {
    pretally run -q -o outer -- pretally stat -o text -- "${WORK[@]}"
    assert_whole outer
    pretally run -q -o outer -- pretally stat --per-thread -o text -- "${WORK[@]}"
    assert_elsewhere pages
    pretally run -q -o outer -- hpmcount -o sheet "${WORK[@]}"
    assert_elsewhere pages
}

@test "samples that are asked of the outer folder are said to be in the inner one" {
    pretally run -q -o outer -- pretally run -q -o inner --sample=cpu-clock:u -- "$PROGRAMS/hot" first=50
    run -2 pretally report --by symbol outer
    assert_contains "$output" "report its folder too"
    assert_contains "$(pretally report --by symbol outer inner)" first
}
