#!/usr/bin/env bats
# The shim's own thread, and its waits.
# shellcheck source=../lib/safety.bash
source "$BATS_TEST_DIRNAME/../lib/safety.bash"

HOST=$PROGRAMS/host_threading

@test "a host that counts its threads finds one" {
    unchanged "$HOST" counts_its_threads
    assert_equal "$observed" $'3 3 3 3\nexit 0'
}

@test "our thread gives way to an unshare through syscall()" {
    require_namespaces
    unchanged "$HOST" unshares_by_syscall
    assert_equal "$observed" $'0\nexit 0'
}

@test "a host forks in a signal handler that interrupts malloc" {
    WRAPPER=(timeout --foreground --signal=KILL 60)
    unchanged "$HOST" forks_in_handler
    assert_equal "$observed" "exit 0"
    assert_processes "31, 0 incomplete"
}

@test "threads that end together each get their reading" {
    (($(ulimit -Hn) >= 4096)) || skip "the limit on descriptors is too low"
    unchanged PRETALLY_EVENTS=page-faults "$HOST" ends_threads_together
    assert_equal "$observed" "exit 0"
    assert_equal "$(jq -s 'map(select(.reason == "thread exit")) | length' records/threads/*)" 1000
}

@test "a thread that waits for its turn sleeps until it is woken" {
    # Each write is held up, so that the threads queue behind the one that is writing.
    strace -f -qq -o calls -e trace=write,futex,clock_nanosleep,nanosleep,sched_yield \
        -e inject=write:delay_exit=20000 -E LD_PRELOAD="$SHIM" -E PRETALLY_SPLIT=thread \
        "$HOST" ends_threads_together 20
    assert_equal "$(record_value 'map(select(.reason == "thread exit")) | length')" 20
    # The host has one sleep of its own.
    assert_equal "$(grep -cE '(nanosleep|sched_yield)\(' calls)" 1
    assert_between "$(grep -c 'FUTEX_WAIT_BITSET,' calls)" 10 200
}

@test "our thread follows the host's changes of user and groups" {
    require_root
    run -0 preloaded PRETALLY_INTERVAL=10 "$HOST" changes_identity
    assert_equal "$(xargs <<<"$output")" "2 Gid: 8 8 8 8 2 Groups: 7 2 Uid: 65534 65534 65534 65534"
}

@test "our thread ends when the host gives up root past our hooks" {
    require_root
    run -0 preloaded PRETALLY_INTERVAL=10 "$HOST" changes_identity_past_hooks
    assert_equal "$(grep Uid <<<"$output" | xargs)" "1 Uid: 65534 65534 65534 65534"
}

@test "Helgrind and DRD find no race of ours, and still find the host's" {
    require_program valgrind
    gcc -g -pthread -o racy "$BATS_TEST_DIRNAME/hosts/sanitized.c"
    for tool in helgrind drd; do
        local valgrind=(valgrind -q --tool="$tool" --error-exitcode=9)
        assert_silent preloaded PRETALLY_DIR="$tool" PRETALLY_SAMPLE=on PRETALLY_INTERVAL=5 \
            PRETALLY_SPLIT=thread "${valgrind[@]}" --log-fd=1 "$HOST" ends_threads_together 3
        assert_contains "$(cat "$tool"/host_threading*)" '"reason":"interval"'
        run -9 preloaded PRETALLY_INTERVAL=5 "${valgrind[@]}" ./racy race
    done
}
