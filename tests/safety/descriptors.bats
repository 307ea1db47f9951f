#!/usr/bin/env bats
# Descriptors, limits and privileges are the host's to change.
# shellcheck source=../lib/safety.bash
source "$BATS_TEST_DIRNAME/../lib/safety.bash"

HABITS=$PROGRAMS/host_habits

require_many_descriptors() {
    (($(ulimit -Hn) >= 8192)) || skip "the hard limit on descriptors is below 8,192"
}

@test "signals, descriptors, limits and errno look the same, under any limit on descriptors" {
    require_many_descriptors
    for limit in 8192:8192 1024:8192 1024:1024 256:256 64:8192 8:8; do
        WRAPPER=(prlimit --nofile="$limit")
        unchanged "$PROGRAMS/host_state"
        assert_contains "$observed" "exit 0"
        assert_processes "3, 0 incomplete"
    done
}

@test "ignored and blocked signals are inherited as they were" {
    WRAPPER=(env '--ignore-signal=PIPE,INT,ABRT' --block-signal=TERM)
    unchanged env "$PROGRAMS/host_state"
    assert_contains "$observed" "signal 13: 1"
}

@test "closed standard descriptors stay closed" {
    # shellcheck disable=SC2016
    WRAPPER=(sh -c 'exec "$@" <&- 2>&-' -)
    unchanged "$PROGRAMS/host_state"
    assert_lacks "$observed" "open: 0"
    assert_processes "3, 0 incomplete"
}

@test "counts survive closing and taking every number" {
    require_many_descriptors
    for limit in 8192:8192 1024:8192 1024:1024; do
        WRAPPER=(prlimit --nofile="$limit")
        for habit in closes_from closes_range closes_each takes_each_number; do
            unchanged "$HABITS" "$habit"
            assert_equal "$observed" "exit 0"
            assert_counted 1 1
        done
    done
}

@test "a shell's redirections to any number hold" {
    require_many_descriptors
    WRAPPER=(prlimit --nofile=8192)
    # shellcheck disable=SC2016
    unchanged bash -c 'for fd in 3 200 {2020..2050} {4070..4100}; do
        eval "exec $fd>lock"; echo "$fd" >&"$fd"; read -r line <lock; echo "$line"; done'
    assert_contains "$observed" $'4099\n4100\nexit 0'
    assert_counted 1 0
}

@test "a host that raises its limit gets 2,000 descriptors in order" {
    require_many_descriptors
    WRAPPER=(prlimit --nofile=1024:8192)
    unchanged "$HABITS" opens_many
    assert_counted 1 1
}

@test "a host gets all the descriptors that its limit allows" {
    require_many_descriptors
    for limit in 1024:8192 5:8192; do
        WRAPPER=(prlimit --nofile="$limit")
        unchanged "$HABITS" opens_all
        assert_contains "$observed" "opened $((${limit%:*} - 3))"
        assert_reports "[.processes.incomplete, (.total | $FAULTS >= 1000)]" '[0,true]'
    done
    WRAPPER=(prlimit --nofile=5)
    unchanged "$HABITS" opens_all
    run -1 pretally report --strict records/plain
    assert_contains "$output" "the descriptor limit left no room"
}

@test "our thread takes no descriptor, even where we could not keep the record open" {
    # Without the descriptors that bats holds open.
    # shellcheck disable=SC2016
    local bare=(sh -c 'exec "$@" 3>&-' -)
    WRAPPER=("${bare[@]}" prlimit --nofile=256)
    unchanged "$HABITS" reuses_one_number
    assert_equal "$observed" "exit 0"
    WRAPPER=("${bare[@]}")
    unchanged "$HABITS" reuses_one_number after closing ours
    assert_equal "$observed" "exit 0"
    assert_processes "1, 0 incomplete"
}

@test "a limit that the host sets while a thread starts is kept" {
    require_many_descriptors
    WRAPPER=(prlimit --nofile=1024:8192)
    unchanged "$HABITS" changes_limit_as_threads_start
    assert_equal "$observed" "exit 0"
}

@test "a host may write its title over its arguments and environment" {
    unchanged env "$HABITS" sets_title
    assert_equal "$observed" $'exit 0\nexit 0'
    assert_counted 2 2
}

@test "counters that are taken away behind libc's back are lost, never wrong" {
    # A reading in the very moment of the theft is a documented limit.
    MODES[threads]='PRETALLY_SPLIT=thread PRETALLY_INTERVAL=60000'
    for habit in closes_without_libc reuses_as_pipe reuses_as_stdout disables_without_libc; do
        unchanged "$HABITS" "$habit"
        assert_equal "$observed" "exit 0"
        assert_processes "1, 0 incomplete"
        assert_equal "$(report_value '.total.events | .["page-faults"] // .["page-faults:u"] |
            [.status, .value]' records/plain)" '["lost",null]'
        run -1 pretally report --strict records/plain
    done
}

@test "a host that disables its perf events does not stop ours" {
    unchanged "$HABITS" disables_counters
    assert_counted 1 2
}

@test "counts survive chdir, with a relative folder" {
    unchanged "$HABITS" changes_folder
    assert_counted 2 2
}

@test "counts survive chroot, and nothing is left in the new root" {
    require_root
    mkdir root
    unchanged "$HABITS" changes_root root
    assert_counted 2 2
    assert_silent ls -A root
}

@test "counts survive setuid, in the process and in its forks" {
    require_root
    unchanged "$HABITS" drops_privileges
    assert_equal "$observed" $'exit 0\nexit 0'
    assert_counted 2 2
}

@test "a program that runs after privileges were dropped is counted if it can write, and named if not" {
    require_root
    open_to_all
    local command=(setpriv --reuid 65534 --regid 65534 --clear-groups id -u)
    unchanged "${command[@]}"
    assert_equal "$observed" $'65534\nexit 0'
    assert_processes "1, 1 incomplete"
    umask 0
    unchanged "${command[@]}"
    assert_processes "1, 0 incomplete"
}

@test "a limit on the size of files is silent, and shows as a gap" {
    for size in 0 100 900; do
        WRAPPER=(prlimit --fsize="$size")
        unchanged sh -c 'ls /; exec echo done'
        run pretally report --strict records/plain
        assert_between "$status" 1 2
    done
    WRAPPER=()
    unchanged "$HABITS" forbids_growth
    run -1 pretally report --strict records/plain
}

@test "tight limits on memory, stack and processes change nothing" {
    for limit in --as=16000000 --data=4000000 --stack=65536 --memlock=0 --nproc=0; do
        WRAPPER=(prlimit "$limit")
        unchanged "$PROGRAMS/pages" 100
        assert_equal "$observed" "exit 0"
        assert_processes "1, 0 incomplete"
    done
}

@test "counters that the host has stopped are found out without spinning" {
    strace -qq -o calls -e trace=clock_gettime -E LD_PRELOAD="$SHIM" "$HABITS" disables_without_libc
    assert_between "$(grep -c THREAD_CPUTIME calls)" 1 2
    assert_equal "$(report_value '[.total.events[].status] | any(. == "lost")')" true
}
