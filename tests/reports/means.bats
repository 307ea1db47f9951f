#!/usr/bin/env bats
# The JSON says which figures are means of the repeats.
# shellcheck source=../lib/common.bash
source "$BATS_TEST_DIRNAME/../lib/common.bash"

@test "over_repeats tells the means from the sums" {
    pretally run -q -r 3 --sample=cpu-clock -- "$PROGRAMS/pages" 10000
    assert_equal "$(report_value "[.over_repeats.events, (.total | $FAULTS / 1e4 | floor)]")" '["mean",1]'
    assert_equal "$(report_value "[.over_repeats.events, (.total | $FAULTS / 1e4 | floor)]" \
        --by repeat)" '["sum",3]'
    assert_equal "$(report_value '[.over_repeats.processes, .total.processes.total]')" '["sum",3]'
    samples=$(report_value '[.rows[].samples] | add' --by repeat,symbol)
    assert_between "$samples" 1 100000
    assert_equal "$(report_value '[.over_repeats.samples, .total.samples]' --by symbol)" \
        "[\"sum\",$samples]"
}
