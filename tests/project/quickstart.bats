#!/usr/bin/env bats
# From a fresh copy of the sources to an installation that outlives it.
# shellcheck source=../lib/common.bash
source "$BATS_TEST_DIRNAME/../lib/common.bash"

@test "quickstart reports on a build, and the installation works once the sources are gone" {
    mkdir copy
    cp -r "$ROOT"/{Makefile,README.md,config,docs,scripts,shim,tools} copy
    # Unoptimised, since it is built twice.
    export CFLAGS=-O0 PATH=${PATH//"$TOOLS:"/}
    run -0 copy/scripts/quickstart
    assert_contains "$output" "task-clock"
    assert_between "$(awk '$1 == "cc1" { print $2 }' <<<"$output")" 100 1000
    assert_lacks "$output" incomplete
    [[ $output != *"not supported"*instructions* ]] || assert_contains "${lines[-1]}" "run --simulate"

    make -s -C copy install PREFIX="$PWD/prefix"
    rm -r copy pretally.out
    PATH=$PWD/prefix/bin:$PATH
    printf '[output]\nlabel = installed\n' >prefix/etc/pretally.ini
    pretally run -q -e os -- "$PROGRAMS/pages" 1000
    env LD_PRELOAD="$PWD/prefix/lib/libpretally.so" "$PROGRAMS/pages" 1000
    assert_between "$(report_value ".rows[] | select(.key.label == \"installed\") | $FAULTS" --by label)" \
        2000 2040
}
