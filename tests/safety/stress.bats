#!/usr/bin/env bats
# Many short processes, thread churn, forks from threads and random kills.
# shellcheck source=../lib/safety.bash
source "$BATS_TEST_DIRNAME/../lib/safety.bash"

# stress MODE COUNT: STRESS_SEED and STRESS_COUNT give other runs than the usual.
stress() {
    local count=${STRESS_COUNT:-$2} exited terminated killed total incomplete
    # shellcheck disable=SC2086
    timeout --signal=KILL 400 env LD_PRELOAD="$SHIM" ${MODES[$1]} \
        "$PROGRAMS/stress" "$count" "${STRESS_SEED:-1}" >tally
    read -r exited terminated killed <tally
    pretally report --format json >report.json
    read -r total incomplete < <(jq -r '"\(.processes.total) \(.processes.incomplete)"' report.json)
    jq -r '.notes[] | select(.kind == "incomplete").text' report.json
    echo "$exited exited, $terminated terminated, $killed killed; $incomplete of $total incomplete"
    assert_equal "$total" $((count + 1))
    # A signal can come after the last reading, or before the handlers of a new program.
    assert_between "$incomplete" 1 $((killed + terminated))
    # Once a program has its start line, only SIGKILL leaves it without an end.
    assert_between "$(jq '[.notes[].text | select(contains("killed outright")) | split(" ")[0] | tonumber] |
        add // 0' report.json)" 0 "$killed"
    assert_between "$(cat pretally.out/* | grep '"reason":"exit"' | grep -vcE '"(cpu|tid)":')" \
        $((exited + 1)) $((count + 1))
    assert_equal "$(jq '[.notes[] | select(.kind == "lost")] | length' report.json)" 0
}

@test "each of 10,000 processes is complete or shown as incomplete" {
    stress plain 10000
}

@test "the same with counts by thread and by interval" {
    stress threads 500
}

@test "the same with counts by CPU and samples" {
    stress samples 500
}
