#!/usr/bin/env bats
# Fatal signals on arm64, where the shim has other assembly and other signal frames. This CPU adds
# SVE's large frames, and signed return addresses.
# shellcheck source=../lib/guest.bash
source "$BATS_TEST_DIRNAME/../lib/guest.bash"

setup_file() {
    guest_run "$BATS_FILE_TMPDIR/out" --program host_endings --program outcome -- \
        -cpu max,pauth-impdef=on <<'END'
ulimit -s 1024
end_every_way() {
    for way in 'signalled 15' 'signalled 64' crashes crashes_in_thread traps asserts aborts \
        aborts_ignored overflows breaks_pipe_at_exit raises_again restores_old_action suspends \
        crashes_past_one_shot asserts_past_handler aborts_past_handler aborts_in_cramped_stack; do
        echo "$way: $(outcome env PRETALLY_LABEL="$way" "$@" host_endings $way 2>&1)"
    done
}
export PRETALLY_EVENTS=page-faults,instructions:u
end_every_way >bare.txt
end_every_way LD_PRELOAD=$SHIM PRETALLY_DIR=plain >plain.txt
end_every_way LD_PRELOAD=$SHIM PRETALLY_DIR=busy PRETALLY_SPLIT=thread PRETALLY_INTERVAL=5 \
    PRETALLY_SAMPLE=cycles >busy.txt
END
}

setup() {
    common_setup
    cd "$BATS_FILE_TMPDIR/out" || return
}

@test "a program dies as it would have without the shim" {
    assert_equal "$(grep -cE 'signal [0-9]+$' bare.txt)" 17
    diff bare.txt plain.txt
    diff bare.txt busy.txt
}

@test "its record has the signal, and its counts up to then" {
    for mode in plain busy; do
        assert_equal "$(tail -qn1 $mode/* | jq -r '"\(.reason) \(.signal)"' | sort)" \
            "$(grep -oE 'signal [0-9]+$' bare.txt | sort)"
        assert_equal "$(report_value '[.processes, (.rows | map(.events |
            .["page-faults"].value >= 1000 and .["instructions:u"].value > 3000) | unique)]' \
            --by label $mode)" '[{"total":17,"incomplete":0},[true]]'
    done
}
