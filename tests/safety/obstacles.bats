#!/usr/bin/env bats
# Where the shim cannot or must not work, the program runs on.
# shellcheck source=../lib/safety.bash
source "$BATS_TEST_DIRNAME/../lib/safety.bash"

TREE=(sh -c 'echo one; sh -c "echo two; exec true"; exit 3')

# warns_once CAUSE [NAME=value]...
warns_once() {
    run -3 --separate-stderr preloaded "${@:2}" "${TREE[@]}"
    assert_equal "$output" $'one\ntwo'
    # shellcheck disable=SC2154
    assert_equal "${#stderr_lines[@]}" 1
    assert_contains "${stderr_lines[0]}" "$1"
    run -3 preloaded "${@:2}" "${TREE[@]}"
    assert_equal "${lines[0]:0:10}" "pretally: "
    run -3 preloaded PRETALLY_QUIET=1 "${@:2}" "${TREE[@]}"
    assert_equal "$output" $'one\ntwo'
}

@test "a bad config, event or folder gives one line before main, which quiet silences" {
    printf '[counters]\nevnets = cycles\nsplit = \033[2J\n' >bad.ini
    touch file
    warns_once "bad.ini:2" PRETALLY_CONFIG=bad.ini
    warns_once "missing.ini: no such file" PRETALLY_CONFIG=missing.ini
    warns_once "it is a directory" PRETALLY_CONFIG=/
    warns_once "larger than 256 KiB" PRETALLY_CONFIG=/dev/zero
    warns_once "PRETALLY_SPLIT" PRETALLY_SPLIT=$'cpu\ns'
    warns_once "'page-fualts'" PRETALLY_EVENTS=page-fualts,task-clock
    warns_once "not a directory" PRETALLY_DIR=file/below
    warns_once "'page-fualts'" PRETALLY_EVENTS=page-fualts PRETALLY_DIR=file PRETALLY_FILE=%e
}

@test "an unwritable folder gives one line" {
    open_to_all
    mkdir -m 555 closed
    local user=()
    ((EUID != 0)) || user=(setpriv --reuid 65534 --regid 65534 --clear-groups)
    run -3 "${user[@]}" env LD_PRELOAD="$SHIM" PRETALLY_DIR=closed "${TREE[@]}"
    assert_equal "${#lines[@]}" 3
    assert_contains "${lines[0]}" "closed: permission denied"
}

@test "the warning cannot kill the host" {
    run -0 "$PYTHON" -c '
import os, subprocess, sys
reading, writing = os.pipe()
os.close(reading)
print(subprocess.run(sys.argv[1:], stderr=writing).returncode)' \
        env LD_PRELOAD="$SHIM" PRETALLY_EVENTS=bad true
    assert_equal "$output" 0
    prlimit --fsize=0 env LD_PRELOAD="$SHIM" PRETALLY_EVENTS=bad true 2>log
}

@test "run ends as its command did, even if its own files may not grow" {
    run -3 prlimit --fsize=0 pretally run -o limited -- sh -c 'exit 3'
    run -0 pretally run -q -o twice -r 2 -- grep SigIgn /proc/self/status
    assert_equal "$(uniq <<<"$output")" "$(grep SigIgn /proc/self/status)"
}

@test "a mistake that comes later is silent, and shows as a gap" {
    touch file
    for mistake in PRETALLY_EVENTS=page-fualts PRETALLY_CONFIG=missing.ini; do
        unchanged sh -c "$mistake /bin/true"
        run -1 pretally report --strict records/plain
        assert_contains "$output" "${mistake#*=}"
    done
    unchanged sh -c 'PRETALLY_DIR=file /bin/true'
}

@test "a working directory that is gone changes nothing" {
    # shellcheck disable=SC2016
    WRAPPER=(sh -c 'mkdir gone && cd gone && rmdir ../gone && exec "$@"' -)
    unchanged PRETALLY_QUIET=1 echo alive
    assert_equal "$observed" $'alive\nexit 0'
}

@test "a disk that fills up is silent, and shows as a gap" {
    require_namespaces
    mkdir disk
    for mode in "${!MODES[@]}"; do
        # shellcheck disable=SC2016,SC2086
        run -0 unshare --user --map-root-user --mount sh -c '
            mount -t tmpfs -o size=$((3 * $(getconf PAGESIZE))) none disk && "$@" && cp -r disk "$0"' "$mode" \
            env LD_PRELOAD="$SHIM" PRETALLY_DIR=disk ${MODES[$mode]} \
            sh -c 'for i in $(seq 80); do /bin/true; done; echo done'
        assert_equal "$output" "done"
        run -1 pretally report --strict "$mode"
        assert_contains "$output" "is empty"
        assert_contains "$output" "incomplete"
    done
}

@test "a record never follows a symbolic link" {
    mkdir pretally.out
    echo precious >existing
    ln -s ../existing pretally.out/a
    ln -s ../absent pretally.out/b
    preloaded PRETALLY_FILE=%e sh -c 'cp /bin/true a; cp /bin/true b; ./a; exec ./b'
    assert_equal "$(<existing)" precious
    [[ ! -e absent ]]
    # Nor when the record is replaced by one, to be opened again after an exec.
    preloaded PRETALLY_FILE=c sh -c 'ln -sf ../existing pretally.out/c; exec true'
    assert_equal "$(<existing)" precious
    rm pretally.out/[abc]
    assert_equal "$(record_value 'map(.exe) | contains(["a", "b", "true"])')" true
}

# The loader drops LD_PRELOAD for such a program, so this one is linked to the shim.
@test "in a setuid program the shim does nothing" {
    require_root
    open_to_all
    gcc -D_GNU_SOURCE -o state "$ROOT/tests/programs/host_state.c" -Wl,--no-as-needed "$SHIM"
    PATH=/usr/bin:/bin
    PRETALLY_DIR=ordinary ./state >expected
    [[ -d ordinary ]]
    chown 65534 state
    chmod u+s state
    [[ $(findmnt -no OPTIONS -T .) != *nosuid* ]] || skip "/tmp is mounted nosuid"
    PRETALLY_DIR=privileged PRETALLY_EVENTS=bad ./state >got 2>&1
    diff expected got
    [[ ! -e privileged ]]
}

@test "run gives a setuid command's usage, and no false count" {
    require_root
    open_to_all
    [[ $(findmnt -no OPTIONS -T .) != *nosuid* ]] || skip "/tmp is mounted nosuid"
    install -o 65534 -m 4755 "$PROGRAMS/pages" pages
    pretally run -q -- ./pages 1000
    assert_equal "$(report_value '.total | [.events["page-faults"].status, .usage.minor_faults > 1000]')" \
        '["not permitted",true]'
}

@test "a seccomp filter that refuses counters is given as the reason" {
    WRAPPER=("$PROGRAMS/host_habits" refuses_counters /usr/bin/env)
    unchanged echo alive
    run -0 pretally report records/plain
    assert_contains "$output" "not permitted (a seccomp filter"
}

@test "a fatal signal still ends a program whose seccomp filter refuses our handler's calls" {
    only_plain_mode
    WRAPPER=(timeout --foreground --signal=KILL 60)
    for habit in refuses_dispositions refuses_signalling; do
        unchanged "$PROGRAMS/host_habits" "$habit" crash
        assert_equal "$observed" "signal 11"
        assert_counted 1 1
        run "-$((128 + $(kill -l ALRM)))" preloaded "$PROGRAMS/host_habits" "$habit" alarm
    done
}

@test "exclude is the way out of a seccomp filter that kills, and that was there before the shim" {
    WRAPPER=("$PROGRAMS/host_habits" kills_for_counters /usr/bin/env)
    run -159 "${WRAPPER[@]}" LD_PRELOAD="$SHIM" /bin/echo alive
    unchanged PRETALLY_EXCLUDE=echo /bin/echo alive
    assert_equal "$observed" $'alive\nexit 0'
}

@test "an excluded program's filter kills neither it nor the program that it runs" {
    unchanged PRETALLY_EXCLUDE=host_habits "$PROGRAMS/host_habits" allows_only_exit
    assert_equal "$observed" "exit 0"
    unchanged PRETALLY_EXCLUDE=host_habits "$PROGRAMS/host_habits" kills_for_counters /bin/echo alive
    assert_equal "$observed" $'alive\nexit 0'
}

@test "from main on, an excluded program makes the system calls that it would have made" {
    calls() {
        strace -qq -e signal=none -o trace -E PRETALLY_EXCLUDE='*' "$@" "$PROGRAMS/host_state" >/dev/null
        sed -n '/^rt_sigprocmask/,$s/(.*//p' trace | grep -vxE 'brk|munmap|mprotect|futex'
    }
    calls >plain
    calls -E LD_PRELOAD="$SHIM" -E PRETALLY_INTERVAL=1 -E PRETALLY_SPLIT=thread >excluded
    assert_between "$(wc -l <plain)" 10000 50000
    diff plain excluded
}

@test "the shim exports what its list names, which but for one are libc's functions" {
    nm -D --defined-only --format=just-symbols "$SHIM" | sort >exported
    sed -n '/^global:/,/^local:/p' "$ROOT/shim/exports.map" | grep -oE '\w+;' | tr -d ';' | sort >listed
    diff listed exported
    nm -D --defined-only --format=just-symbols "$(gcc -print-file-name=libc.so.6)" | sed 's/@.*//' | sort -u >libc
    assert_equal "$(comm -23 exported libc)" pretally_jit_notify
    assert_equal "$(objdump -p "$SHIM" | awk '/NEEDED/ && !/ld-linux/ { print $2 }')" libc.so.6
}

@test "a program that may not be read samples itself, since the kernel takes it from run" {
    open_to_all
    install -m 111 "$PROGRAMS/hot" hot
    local as_user=()
    ((EUID != 0)) || as_user=(setpriv --reuid 65534 --regid 65534 --clear-groups)
    "${as_user[@]}" ./pretally run -q --sample=cpu-clock:u -- ./hot first=100
    assert_between "$(report_value .total.samples --by symbol)" 50 200
}
