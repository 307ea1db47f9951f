#!/usr/bin/env bats
# Known counts, from the real shim under bare LD_PRELOAD.
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

@test "5,000 fresh pages give 5,000 faults" {
    preloaded "$PROGRAMS/pages" 5000
    assert_between "$(event_total page-faults)" 5000 5020
}
