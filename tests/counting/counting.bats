#!/usr/bin/env bats
# Known counts, from the real shim under bare LD_PRELOAD.
# shellcheck source=../lib/common.bash
source "$BATS_TEST_DIRNAME/../lib/common.bash"

# assert_faults EXE COUNT: a program also faults its own code in.
assert_faults() {
    assert_between "$(report_value ".rows[] | select(.key.exe == \"$1\") | $FAULTS")" "$2" $(($2 + 90))
}

assert_processes() {
    assert_equal "$(report_value .processes)" "{\"total\":$1,\"incomplete\":0}"
}

@test "5,000 fresh pages give 5,000 faults" {
    preloaded "$PROGRAMS/pages" 5000
    assert_between "$(event_total page-faults)" 5000 5020
}

@test "the loader's work shows only in resource usage" {
    preloaded "$PROGRAMS/pages" 0
    assert_between "$(event_total page-faults)" 0 15
    assert_between "$(report_value .total.usage.minor_faults)" 40 400
}

@test "all threads are counted, live or ended" {
    preloaded "$PROGRAMS/threaded" named
    assert_faults threaded 6000
}

@test "a forked child has its own record, from zero, and names its parent" {
    preloaded "$PROGRAMS/lives" fork
    mapfile -t faults < <(report_value "[.rows[] | $FAULTS] | sort[]" --by process)
    assert_between "${faults[0]}" 1500 1590
    assert_between "${faults[1]}" 2000 2090
    assert_equal "$(record_value 'map(select(.type == "start")) | sort_by(.origin)
        | [.[1].origin, .[1].parent == .[0].id, .[1].ppid == .[0].pid, .[1].run == .[0].run]')" \
        '["fork",true,true,true]'
}

@test "counts run to every kind of exit, through its handlers" {
    for way in return exit quick_exit _exit _Exit; do
        echo "$way"
        rm -rf pretally.out
        run -7 preloaded "$PROGRAMS/lives" end "$way"
        assert_faults lives 1500
        assert_equal "$(record_value 'map(select(.reason) | [.reason, .status])')" '[["exit",7]]'
    done
}

@test "every exec keeps the counts before it, in one process with two programs" {
    for way in execl execle execlp execv execve execvp execvpe fexecve execveat; do
        echo "$way"
        rm -rf pretally.out
        preloaded "$PROGRAMS/lives" exec "$way" "$PROGRAMS/pages"
        assert_faults lives 1000
        assert_faults pages 2000
        assert_processes 1
        assert_equal "$(record_value 'map(select(.type == "start").program)')" '[0,1]'
    done
}

@test "after a failed exec the program goes on, and nothing counts twice" {
    preloaded "$PROGRAMS/lives" exec execv ./missing
    assert_faults lives 1500
    assert_processes 1
}

@test "a child counts once, however it was started" {
    for way in fork vfork posix_spawn posix_spawnp system popen; do
        echo "$way"
        rm -rf pretally.out
        preloaded "$PROGRAMS/lives" start "$way" "$PROGRAMS/pages"
        assert_faults lives 1500
        assert_faults pages 2000
        assert_processes 2
        assert_equal "$(record_value '[.[].parent // empty] - [.[].id]')" '[]'
    done
}

@test "other libraries' constructors and destructors are counted, in either order" {
    for preloads in "$SHIM:$PROGRAMS/libbusy.so" "$PROGRAMS/libbusy.so:$SHIM"; do
        rm -rf pretally.out
        env LD_PRELOAD="$preloads" "$PROGRAMS/pages" 0
        assert_faults pages 7000
    done
}

@test "peak memory is the program's own, and not its spawner's" {
    preloaded "$PYTHON" -c 'import os, sys
ballast = b"x" * 200_000_000
os.waitpid(os.posix_spawn(sys.argv[1], ["pages", "5000"], os.environ), 0)' "$PROGRAMS/pages"
    peak() { report_value ".rows[] | select(.key.exe == \"$1\").usage.peak_rss_bytes"; }
    pages=$((5000 * $(getconf PAGESIZE)))
    assert_between "$(peak pages)" $((pages - 1000000)) $((pages + 5000000))
    assert_between "$(peak python3)" 200000000 260000000
}

@test "a record tells who ran what, where and when" {
    before=$(date +%s%6N)
    # shellcheck disable=SC2016
    pid=$(preloaded SECRET=hunter2 /bin/sh -c 'echo $$' 'two words')
    start=$(record_value '.[0]')
    assert_equal "$(jq -c '[.version, .pid, .exe, .path, .args[3], .host]' <<<"$start")" \
        "[1,$pid,\"sh\",\"/bin/sh\",\"two words\",\"$(uname -n)\"]"
    assert_between "$(jq .date_us <<<"$start")" "$before" "$(date +%s%6N)"
    assert_equal "$(ls pretally.out)" "sh.$(uname -n).$pid.jsonl"
    assert_lacks "$(cat pretally.out/*)" hunter2
}

@test "the CPU's name, family and model are those that the kernel shows" {
    [[ $(uname -m) == x86_64 ]] || skip "only x86 has them"
    shown() { sed -n "s/^$1\t*: //p" /proc/cpuinfo | head -1; }
    preloaded /bin/true
    assert_equal "$(record_value '.[0].cpu_model')" \
        "$(shown 'model name') ($(shown 'cpu family')/$(shown model))"
}

@test "arguments are capped, and a setting leaves them out" {
    preloaded /bin/true "$(printf 'x%.0s' {1..9000})" more
    assert_equal "$(record_value '.[0] | [(.args | add | match("[.]{3}[0-9a-f]{16}$").offset),
        .args_cut]')" '[4094,true]'
    preloaded PRETALLY_DIR=none PRETALLY_ARGS=off /bin/true password
    assert_lacks "$(cat none/*)" password
}

@test "an event that cannot be counted is recorded as such, and the others count" {
    preloaded PRETALLY_QUIET=on PRETALLY_EVENTS=no_such_pmu/event=1/,page-faults "$PROGRAMS/pages" 1000
    assert_equal "$(report_value '.total.events["no_such_pmu/event=1/"]')" \
        '{"status":"not supported","value":null}'
    assert_faults pages 1000
}

@test ":u and :k divide the faults between the program and the kernel" {
    preloaded PRETALLY_EVENTS=page-faults:u,page-faults:k \
        dd if=/dev/zero of=/dev/null bs=$((300 * $(getconf PAGESIZE))) count=1 status=none
    assert_between "$(event_total page-faults:u)" 1 200
    if [[ $(report_value '.total.events["page-faults:k"].status') == "not permitted" ]]; then
        assert_equal "$(event_total page-faults:k)" null
    else
        assert_between "$(event_total page-faults:k)" 298 320
    fi
}

@test "libpfm4 is loaded for its own names, and for no others" {
    run -0 preloaded PRETALLY_EVENTS=cycles:u,LLC-load-misses,r00c0,faults cat /proc/self/maps
    assert_lacks "$output" libpfm
    rm -r pretally.out
    preloaded PRETALLY_EVENTS=perf::PERF_COUNT_SW_PAGE_FAULTS:u "$PROGRAMS/pages" 1000
    assert_between "$(event_total perf::PERF_COUNT_SW_PAGE_FAULTS:u)" 1000 1020
}
