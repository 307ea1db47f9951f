#!/usr/bin/env bats
# Hosts that install seccomp filters.
# shellcheck source=../lib/safety.bash
source "$BATS_TEST_DIRNAME/../lib/safety.bash"

HOST=$BATS_FILE_TMPDIR/sandboxed

setup_file() {
    gcc -D_GNU_SOURCE -o "$HOST" "$BATS_TEST_DIRNAME/hosts/sandboxed.c" -lseccomp
}

# The work before the filter is counted, and the report says why the rest is not.
assert_fell_silent() {
    assert_reports "[.processes.total, .processes.incomplete, (.total | $FAULTS / 1000 | floor)]" "[1,1,1]"
    run -1 pretally report --strict records/plain
    assert_contains "$output" "counted only until it installed a seccomp filter that forbids our calls: sandboxed"
    assert_lacks "$output" "killed outright"
}

@test "a filter that kills or traps gets a last reading, however it is installed" {
    for way in by_libseccomp by_prctl by_syscall; do
        for policy in kills traps; do
            unchanged "$HOST" "$way" "$policy"
            assert_equal "$observed" $'went on\nexit 0'
            assert_fell_silent
        done
    done
    unchanged "$HOST" by_prctl kills_by_descriptor
    assert_equal "$observed" $'went on\nexit 0'
    assert_fell_silent
}

@test "so does the strict mode" {
    ! grep -q '^Seccomp:.2' /proc/self/status || skip "a filter is in force, which rules out the strict mode"
    unchanged "$HOST" strictly
    assert_equal "$observed" $'went on\nexit 6'
    assert_fell_silent
}

@test "behind a filter that kills, a host forks, execs and dies of a signal as it would have" {
    unchanged "$HOST" by_libseccomp kills forks
    assert_equal "$observed" $'went on\nexit 5\nexit 0'
    unchanged "$HOST" by_libseccomp kills execs /bin/false
    assert_equal "$observed" $'went on\nexit 1'
    unchanged "$HOST" by_libseccomp kills alarm
    assert_equal "$observed" $'went on\nsignal 14'
    assert_fell_silent
}

@test "the child of a bare clone falls silent, and its parent does not" {
    unchanged "$HOST" in_bare_clone kills execs /bin/false
    assert_equal "$observed" $'went on\nexit 1\nexit 0'
    assert_processes "2, 1 incomplete"
}

@test "a filter that refuses, or kills only for calls that we never make, costs no count" {
    for policy in refuses kills_others; do
        unchanged "$HOST" by_libseccomp "$policy" forks
        assert_equal "$observed" $'went on\nexit 5\nexit 0'
        assert_counted 2 2
    done
}

@test "an allow-list that only refuses keeps the counts to the end" {
    for policy in refuses_most refuses_limits; do
        unchanged "$HOST" by_libseccomp "$policy"
        assert_equal "$observed" $'went on\nexit 0'
        assert_counted 1 2
        assert_reports '.total.usage.wall_ns | . > 1e7 and . < 6e10' true --strict
        assert_reports '[.total.usage.minor_faults, any(.notes[]; .kind == "usage")]' '[null,true]'
    done
    unchanged "$HOST" by_libseccomp refuses_most forks
    assert_equal "$observed" $'went on\nexit 5\nexit 0'
    assert_processes "2, 1 incomplete"
    unchanged "$HOST" by_libseccomp refuses_most alarm
    assert_equal "$observed" $'went on\nsignal 14'
    unchanged "$HOST" by_libseccomp refuses_ioctl alarm
    assert_equal "$observed" $'went on\nsignal 14'
    assert_counted 1 2
}

@test "without ioctl, what has taken a counter's place is neither emptied nor waited for" {
    for ending in inotify eventfd; do
        unchanged "$HOST" by_libseccomp refuses_ioctl "$ending"
        assert_reports 'any(.notes[]; .kind == "lost")' true
    done
    assert_equal "$observed" $'went on\n7\nexit 0'
}

@test "a filter that refuses every check of a counter leaves the counts up to then" {
    unchanged "$HOST" by_libseccomp refuses_checks
    assert_equal "$observed" $'went on\nexit 0'
    assert_fell_silent
}

@test "a filter that the kernel rejects costs no count" {
    unchanged "$HOST" in_vain kills alarm
    assert_equal "$observed" $'Invalid argument\nwent on\nsignal 14'
    assert_counted 1 2
}

@test "a filter that kills for opening counters costs only the children's counts" {
    unset 'MODES[threads]'
    unchanged "$HOST" by_libseccomp perf_event_open forks
    assert_equal "$observed" $'went on\nexit 5\nexit 0'
    assert_reports "[.processes.total, .processes.incomplete, (.total | $FAULTS / 1000 | floor)]" "[2,1,2]"
    unchanged "$HOST" by_libseccomp perf_event_open execs /bin/echo alive
    assert_equal "$observed" $'went on\nalive\nexit 0'
}

@test "under versus, a filter that kills for sockets costs only the waiting" {
    local side="$HOST by_libseccomp socket execs /bin/echo alive"
    run pretally versus -r 2 "$side" "$side"
    assert_equal "$(grep -c alive pretally.versus/new/output.log)" 3
    assert_equal "$(report_value .processes.incomplete pretally.versus/new)" 0
}

@test "a filter that kills for a call of our thread's ends only the thread" {
    unchanged "$HOST" by_libseccomp readlinkat
    assert_equal "$observed" $'went on\nexit 0'
    assert_counted 1 2
}

@test "filters are asked about every system call in the shim's sources" {
    # These the shim only passes on for the host.
    grep -rhoP '\bSYS_\K[a-z_0-9]+' "$ROOT/shim" | sort -u |
        grep -vxE 'close_range|execveat|seccomp|setns|unshare' >made
    grep -rhoP '\bCALL(_WITH)?\([A-Z]+, \K\w+' "$ROOT/shim" | sort -u >asked
    grep -qx perf_event_open made
    diff <(comm -23 made asked) /dev/null
}
