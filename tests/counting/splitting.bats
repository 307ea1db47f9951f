#!/usr/bin/env bats
# What the shim records for split = cpu, split = thread and interval.
# shellcheck source=../lib/common.bash
source "$BATS_TEST_DIRNAME/../lib/common.bash"

READ_FAULTS='(.counts[] | select(.event | startswith("page-faults")).value)'

thread_faults() {
    report_value ".rows[] | select(.key.thread == \"$1\") | $FAULTS" --by thread
}

assert_adds_up() {
    assert_equal "$(report_value "[.rows[] | $FAULTS] | add" --by "$1")" "$(event_total page-faults)"
}

@test "each CPU's faults are its own, add up, and are not scaled" {
    (($(nproc) >= 2)) || skip "it takes two CPUs"
    preloaded PRETALLY_SPLIT=cpu "$PROGRAMS/threaded" hop
    mapfile -t faults < <(record_value "map(select(.cpu and .counts) | $READ_FAULTS) | sort | .[-2:][]")
    assert_between "${faults[0]}" 1000 1030
    assert_between "${faults[1]}" 3000 3030
    assert_equal "$(record_value "map(select(.cpu and .counts) | $READ_FAULTS) | add")" \
        "$(event_total page-faults)"
    assert_equal "$(report_value '[.total.events[].status | select(. == "scaled")]')" '[]'
}

@test "the topology is recorded once for a tree of processes" {
    preloaded PRETALLY_SPLIT=cpu sh -c 'true | cat; cat /dev/null'
    assert_equal "$(record_value 'map(select(.type == "topology")) | length')" \
        "$(getconf _NPROCESSORS_ONLN)"
    assert_equal "$(record_value 'map(select(.type == "start").split) | unique')" '["cpu"]'
}

@test "past the descriptor budget, counts stay whole and the report says why" {
    events=$(printf 'r%x,' {1..62})page-faults
    preloaded PRETALLY_SPLIT=cpu PRETALLY_EVENTS="$events" PRETALLY_EXCLUDE=prlimit \
        prlimit --nofile=64:256 "$PROGRAMS/pages" 1000
    assert_equal "$(record_value 'map(select(.cpu)) | length')" 0
    assert_contains "$(pretally report)" "not split by CPU"
}

@test "threads have their own counts and names, live or ended" {
    preloaded PRETALLY_SPLIT=thread "$PROGRAMS/threaded" named
    assert_between "$(thread_faults threaded)" 1000 1050
    assert_between "$(thread_faults ended)" 2000 2020
    assert_between "$(thread_faults live)" 3000 3020
    assert_adds_up thread
}

@test "so does a thread of C11's, which keeps its result" {
    preloaded PRETALLY_SPLIT=thread "$PROGRAMS/threaded" c11
    assert_between "$(thread_faults ended)" 2000 2020
}

@test "a thread's wall time runs from its own start to its own end" {
    for interval in off 20; do
        most=$(preloaded PRETALLY_SPLIT=thread PRETALLY_INTERVAL=$interval PRETALLY_DIR=$interval \
            "$PROGRAMS/threaded" born_late)
        walls=$(report_value '.rows | map({(.key.thread // "other"): .usage.wall_ns}) | add' \
            --by thread $interval)
        assert_between "$(jq .late <<<"$walls")" 50000000 $((most + 1000))
        assert_between "$(jq .threaded <<<"$walls")" 450000000 $((10 ** 12))
    done
}

@test "500 short threads each get a row, and take no descriptor from their creator" {
    "$PROGRAMS/threaded" churn >expected
    preloaded PRETALLY_SPLIT=thread "$PROGRAMS/threaded" churn >numbers
    cmp expected numbers
    assert_equal "$(report_value "[.rows[] | select(.key.tid and .key.tid != .key.pid and $FAULTS >= 10)] |
        length" --by process,thread)" 500
    assert_adds_up thread
}

@test "threads past the descriptor budget are counted together" {
    preloaded PRETALLY_SPLIT=thread PRETALLY_EXCLUDE=prlimit PRETALLY_EVENTS=page-faults,task-clock \
        prlimit --nofile=100:800 "$PROGRAMS/threaded" crowd
    assert_equal "$(report_value '[.rows[] | select(.key.tid)] | length' --by thread)" 99
    assert_between "$(report_value ".rows[] | select(.key.tid == null) | $FAULTS" --by thread)" 2020 4000
    assert_adds_up thread
}

@test "the child of a thread's fork starts its threads and intervals from zero" {
    preloaded PRETALLY_SPLIT=thread PRETALLY_INTERVAL=5 "$PROGRAMS/threaded" forking
    assert_between "$(report_value ".rows[0] | $FAULTS" --by thread --sort page-faults)" 4000 4040
    assert_equal "$(record_value 'map(select(.reason == "interval").id) | unique | length')" 2
    assert_adds_up thread,interval
}

@test "intervals put work where it happened, and interrupt no system call" {
    preloaded PRETALLY_INTERVAL=20 "$PROGRAMS/threaded" phases
    rows=$(report_value "[.rows[] | select(.key.interval) | $FAULTS]" --by interval)
    # On a busy machine, a late reading leaves its counts in no interval.
    late=$(report_value "[.rows[] | select(.key.interval == null) | $FAULTS] | add // 0" --by interval)
    assert_between "$(jq '.[:index(0)] | add // 0' <<<"$rows")" $((1000 - late)) 1030
    assert_between "$(jq '.[index(0):] | add' <<<"$rows")" $((2000 - late)) 2030
    assert_adds_up interval
}

@test "the shim's thread is not counted" {
    preloaded PRETALLY_INTERVAL=1 sleep 0.3
    readings=$(record_value 'map(select(.reason == "interval")) | length')
    assert_between "$readings" 20 100000
    # While the host sleeps, its clock stands still.
    assert_between "$(record_value 'map(select(.reason == "interval").counts[0].value) | unique | length')" \
        1 $((readings / 2))
}

@test "the shim's thread keeps no process alive" {
    run -0 timeout 20 env LD_PRELOAD="$SHIM" PRETALLY_INTERVAL=60000 "$PROGRAMS/threaded" main_exits
    assert_equal "$output" "flushed at exit"
    assert_between "$(event_total page-faults)" 1000 1200
    run -7 timeout 20 env LD_PRELOAD="$SHIM" PRETALLY_INTERVAL=10 "$PROGRAMS/threaded" raw_exit
    assert_equal "$(report_value .processes)" '{"total":2,"incomplete":0}'
}

@test "a killed process keeps what it had at its last reading" {
    LD_PRELOAD=$SHIM PRETALLY_INTERVAL=10 "$PROGRAMS/threaded" hang &
    for _ in {1..400}; do
        run event_total page-faults
        [[ $output =~ ^[0-9]{4,}$ ]] && break
        sleep 0.05
    done
    kill -KILL $!
    wait $! || true
    assert_between "$(event_total page-faults)" 1000 1030
    assert_equal "$(report_value .processes.incomplete)" 1
}

@test "the shim's thread gives way to unshare and setns" {
    unshare --user --map-root-user --mount true || skip "user namespaces are not allowed here"
    preloaded PRETALLY_INTERVAL=10 unshare --user --map-root-user --mount \
        nsenter --mount=/proc/self/ns/mnt true
    assert_equal "$(report_value .processes)" '{"total":1,"incomplete":0}'
}

@test "the shim's thread gives way to a program that keeps capabilities across setuid" {
    ((EUID == 0)) || skip "it takes root"
    # The loader complains where that user cannot read the library.
    run -0 --separate-stderr preloaded PRETALLY_INTERVAL=10 PRETALLY_EXCLUDE=id \
        setpriv --reuid=65534 --regid=65534 --clear-groups env -u LD_PRELOAD id -u
    assert_equal "$output" 65534
}

@test "with splits and intervals off, there is no thread and no look at sysfs" {
    preloaded PRETALLY_EVENTS=page-faults PRETALLY_EXCLUDE=strace \
        strace -f -o calls "$PROGRAMS/pages" 1
    assert_equal "$(grep -cE 'clone|/sys/' calls)" 0
    assert_equal "$(grep -c 'perf_event_open.* = [0-9]' calls)" 1
}
