#!/usr/bin/env bats
# A process keeps its counts however it dies, and dies as it would have.
# shellcheck source=../lib/safety.bash
source "$BATS_TEST_DIRNAME/../lib/safety.bash"

# dies SIGNAL SCENARIO [ARGUMENT]...
dies() {
    local number
    number=$(kill -l "$1")
    unchanged "$PROGRAMS/host_endings" "${@:2}"
    assert_contains "$observed" "signal $number"
    assert_counted 1 1
    assert_last_reading '"\(.reason) \(.signal)"' "signal $number"
}

@test "every signal that ends a process is recorded, and still ends it" {
    only_plain_mode
    for name in HUP INT QUIT ILL TRAP ABRT BUS FPE USR1 SEGV USR2 PIPE ALRM TERM STKFLT XCPU XFSZ \
        VTALRM PROF IO PWR SYS RTMIN RTMAX; do
        dies "$name" signalled "$(kill -l "$name")"
    done
}

@test "signals that are harmless by default stay so" {
    for name in CHLD URG WINCH CONT; do
        unchanged "$PROGRAMS/host_endings" signalled "$(kill -l "$name")"
        assert_last_reading .reason exit
    done
}

@test "crashes keep their counts" {
    dies SEGV crashes
    dies SEGV crashes_in_thread
    dies ABRT asserts
    dies ABRT aborts
    dies ABRT aborts_ignored
    unchanged "$PROGRAMS/host_endings" traps
    assert_counted 1 1
    WRAPPER=(prlimit --stack=1000000)
    dies SEGV overflows
}

@test "a signal that the host handled first keeps its counts" {
    dies TERM raises_again
    dies TERM restores_old_action
    dies TERM suspends
    dies SEGV crashes_past_one_shot
    dies ABRT asserts_past_handler
    dies ABRT aborts_past_handler
}

@test "a handled SIGABRT is not taken for the end" {
    unchanged "$PROGRAMS/host_endings" survives_abort_signal
    assert_counted 1 2
    assert_last_reading .reason exit
}

@test "a signal stack with room for one signal does not overflow" {
    dies ABRT aborts_in_cramped_stack
    unchanged "$PROGRAMS/host_endings" raises_in_cramped_stack
    assert_equal "$observed" "signal $(kill -l USR1)"
}

@test "SIGPIPE is recorded, in a pipeline and in exit's last flush" {
    dies PIPE breaks_pipe_at_exit
    # shellcheck disable=SC2016
    unchanged bash -c 'yes | head -n 1; echo "${PIPESTATUS[@]}"'
    assert_contains "$observed" "141 0"
    assert_processes "3, 0 incomplete"
}

@test "a timeout's SIGTERM is recorded" {
    # The alarm is sent by hand, once the command runs and timeout waits for it.
    # shellcheck disable=SC2016
    unchanged timeout 100 sh -c 'ulimit -t 60
        until read -r _ _ state _ </proc/$PPID/stat && [ "$state" = S ]; do :; done
        kill -ALRM $PPID; while :; do :; done'
    assert_equal "$observed" "exit 124"
    assert_processes "2, 0 incomplete"
    assert_equal "$(cat records/plain/sh.* | jq -s '.[-1].signal')" "$(kill -l TERM)"
}

@test "a real-time signal ends the process where none may be queued" {
    WRAPPER=(prlimit --sigpending=0)
    dies RTMIN signalled "$(kill -l RTMIN)"
}

@test "the core dump is the crash's own" {
    require_program gdb
    [[ $(</proc/sys/kernel/core_pattern) == core* ]] || skip "core dumps do not go to the folder"
    ulimit -Sc unlimited || skip "core dumps are not allowed"
    only_plain_mode
    run -0 "$PROGRAMS/outcome" env LD_PRELOAD="$SHIM" "$PROGRAMS/host_endings" crashes
    assert_equal "$output" "signal 11 core"
    # shellcheck disable=SC2016
    run -0 gdb -nx -batch -iex 'set debuginfod enabled off' -ex 'bt 1' \
        -ex 'print $_siginfo._sifields._sigfault.si_addr' "$PROGRAMS/host_endings" core*
    assert_contains "$(grep '^#0' <<<"$output")" write_nowhere
    assert_contains "$output" "(void *) 0x10"
}

@test "signals = off installs no handler, and the process shows as incomplete" {
    only_plain_mode
    unchanged PRETALLY_SIGNALS=off grep SigCgt /proc/self/status
    unchanged PRETALLY_SIGNALS=off "$PROGRAMS/host_endings" crashes
    assert_processes "1, 1 incomplete"
}

@test "a process that ends where no code of ours can run is named as incomplete" {
    WRAPPER=(prlimit --stack=1000000)
    for ending in "signalled 9" exits_without_libc overflows_in_thread; do
        # shellcheck disable=SC2086
        unchanged "$PROGRAMS/host_endings" $ending
        assert_processes "1, 1 incomplete"
        run -1 pretally report --strict records/plain
        assert_contains "$(grep '1 incomplete, killed outright' <<<"$output")" ": host_endings"
    done
}

@test "threads that race to end the process leave whole counts" {
    for mode in "${!MODES[@]}"; do
        for _ in {1..15}; do
            for ways in "exit _exit _exit quick_exit" "_exit signal exit signal" "signal exec _exit"; do
                # shellcheck disable=SC2086
                "$PROGRAMS/outcome" env LD_PRELOAD="$SHIM" PRETALLY_DIR="records/$mode" \
                    ${MODES[$mode]} "$PROGRAMS/host_endings" races $ways >>outcomes
            done
        done
    done
    assert_equal "$(grep -cvxE 'exit [07]|signal 15' outcomes)" 0
    assert_reports "[.rows[] | select(.key.exe == \"host_endings\") | $FAULTS >= 1000] | [length, all]" \
        '[45,true]' --by process
    assert_processes "45, 0 incomplete"
}

@test "the init of a pid namespace stays deaf to signals" {
    require_namespaces
    unchanged "$PROGRAMS/host_children" signals_its_init
    assert_equal "$observed" $'0\nexit 0\nexit 0'
    assert_processes "2, 0 incomplete"
    # shellcheck disable=SC2016
    unchanged unshare --user --map-root-user --pid --fork sh -c 'kill -TERM $$; echo alive'
    assert_contains "$observed" alive
}
