#!/usr/bin/env bats
# A machine without a PMU, as most VMs are, whatever this one is.
# shellcheck source=../lib/guest.bash
source "$BATS_TEST_DIRNAME/../lib/guest.bash"
# shellcheck source=../lib/known_counts.bash
source "$BATS_TEST_DIRNAME/../lib/known_counts.bash"

setup_file() {
    guest_run "$BATS_FILE_TMPDIR/out" --program pages --with pretally --inexact -- \
        -cpu cortex-a57,pmu=off <<'END'
for level in 3 2 1; do
    echo $level >/proc/sys/kernel/perf_event_paranoid
    as_user "pretally run -q -o paranoid$level -e page-faults,cs,instructions,cycles,INST_RETIRED pages 1000"
    as_user 'pretally doctor; echo status $?' >doctor$level
done
pretally doctor -e instructions >doctor-asked || echo status $? >>doctor-asked
pretally list --available --names >available
END
}

setup() {
    common_setup
    cd "$BATS_FILE_TMPDIR/out" || return
}

@test "hardware events are not supported, and software events count" {
    local missing="instructions=not supported, cycles=not supported, INST_RETIRED=not supported"
    assert_equal "$(statuses paranoid1)" "page-faults=counted, cs=counted, $missing"
    assert_equal "$(statuses paranoid2)" "page-faults:u=counted, cs=not permitted, $missing"
    assert_between "$(event_total page-faults paranoid2)" 1000 1050
    assert_equal "$(report_value .total.metrics paranoid1)" "{}"
}

@test "with no counter at all, resource usage has the faults" {
    assert_equal "$(report_value '.total.events | map(.value) | unique' paranoid3)" "[null]"
    assert_between "$(report_value .total.usage.minor_faults paranoid3)" 1000 1500
}

@test "doctor names the missing PMU at any level, and it is a problem once it is asked for" {
    assert_equal "$(grep -lE '^limit +PMU +no PMU' doctor? | xargs)" "doctor1 doctor2 doctor3"
    grep 'try: give the VM a virtual PMU' doctor1
    grep -E '^problem +events +not supported .*: instructions$' doctor-asked
    assert_equal "$(tail -qn1 doctor1 doctor-asked | xargs)" "status 0 status 1"
}

@test "list --available leaves the hardware out" {
    grep -x page-faults available
    assert_equal "$(grep -icE 'cycles|inst|cache' available)" 0
}
