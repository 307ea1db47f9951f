#!/usr/bin/env bats
# The blocks that the shim writes are not the program's.
# shellcheck source=../lib/common.bash disable=SC2016
source "$BATS_TEST_DIRNAME/../lib/common.bash"

setup() {
    common_setup
    preloaded PRETALLY_DIR=probe /bin/true
    (($(record_value 'last.usage.blocks_out' probe) > 0)) || skip "this file system counts no blocks"
}

@test "programs that write nothing have no blocks out, however much is recorded" {
    preloaded PRETALLY_INTERVAL=1 PRETALLY_SPLIT=cpu bash -c \
        'shopt -s execfail; exec /absent 2>&-; for ((i = 0; i < 60; i++)); do /bin/true; done; exec true'
    preloaded sh -c 'i=0; while [ $((i += 1)) -le 60 ]; do /bin/true; done'
    assert_equal "$(report_value '[.rows[].usage.blocks_out] | unique')" '[0]'
}

@test "a program's own blocks are counted, and not passed on by its exec" {
    preloaded bash -c 'printf "%1048576s" "" >file; exec true'
    assert_between "$(report_value '.rows[] | select(.key.exe == "bash").usage.blocks_out')" 2048 8192
    assert_equal "$(report_value '.rows[] | select(.key.exe == "true").usage.blocks_out')" 0
}

@test "hpmcount shows the programs' own blocks, or a bound where a record is missing" {
    blocks_out() {
        hpmcount -o report "$@"
        output_of sed -n 's/.*performed OUTPUT *: //p' report
    }
    assert_equal "$(blocks_out sh -c '/bin/true; /bin/true')" 0
    assert_between "$(blocks_out bash -c 'printf "%1048576s" "" >file')" 2048 8192
    build_static pages
    assert_contains "$(blocks_out sh -c './pages 1; true')" "at most"
}
