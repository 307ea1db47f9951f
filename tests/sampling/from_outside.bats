#!/usr/bin/env bats
# Under `run`, the tool samples the whole tree.
# shellcheck disable=SC2016 source=../lib/sampling.bash
source "$BATS_TEST_DIRNAME/../lib/sampling.bash"

export HOT=$PROGRAMS/hot

# milliseconds SYMBOL [ARGUMENT]...: what its samples stand for.
milliseconds() {
    report_value "[.rows[] | select(.key.symbol == \"$1\").weight] | add // 0 | . / 1e6 | round" \
        --by symbol "${@:2}"
}

@test "the host has no thread and no buffer of ours, and keeps its name" {
    run -0 sampled sh -c 'grep Threads /proc/$$/status; grep -c perf_event /proc/$$/maps
        (read -r name </proc/self/comm; echo "$name"); "$HOT" first=100'
    assert_equal "$output" $'Threads:\t1\n0\nsh'
    assert_equal "$(hot exe,symbol)" "hot first"
}

@test "forks, execs, threads and libraries each keep their samples" {
    sampled "$HOT" first=100 fork second=100 exec threads=40 library="$PROGRAMS/libhot.so"
    assert_equal "$(report_value '[.rows[] | select(.samples > 20)] | group_by(.key.pid, .key.program) |
        map(map(.key.symbol) | sort) | sort' --by process,symbol --strict)" \
        '[["first"],["in_library","in_thread"],["second"]]'
    assert_equal "$(hot thread,symbol)" "hot first | hot in_library | hot second | $(
        printf 'worker in_thread | %.0s' 1 2)worker in_thread"
}

@test "samples combine with tests, phases, ranks, CPUs and repeats" {
    pretally run -q --sample=cpu-clock:u -r 2 -- sh -c \
        'PMI_RANK=0 PRETALLY_TEST=a "$HOT" first=60 test=b second=60
        PMI_RANK=1 PRETALLY_TEST=c "$HOT" first=60'
    assert_equal "$(hot rank,test,symbol)" "0 a first | 0 b second | 1 c first"
    assert_equal "$(hot repeat,symbol)" "1 first | 1 second | 2 first | 2 second"
    assert_equal "$(report_value '[.rows[].key.socket != null] | unique' --by socket,symbol)" "[true]"
}

@test "processes with the same pid in their namespaces keep their own samples and tests" {
    require_namespaces
    sampled sh -c 'for step in first second; do
        PRETALLY_TEST=$step unshare --user --map-root-user --pid --fork "$HOT" $step=100 & done; wait'
    assert_equal "$(report_value '[.rows[:2][].key.pid]' --by process,symbol --strict)" "[1,1]"
    assert_equal "$(hot test,symbol)" "first first | second second"
    assert_equal "$(record_value 'map(select(.by_run)) | length')" \
        "$(record_value 'map(select(.type == "start")) | length')"
}

@test "a static program is sampled, as the command or below it, and is one process" {
    build_static hot
    sampled ./hot first=100
    assert_equal "$(hot exe,symbol --strict)" "hot first"
    sampled sh -c 'PRETALLY_TEST=a ./hot first=300; export PRETALLY_TEST=b; (exec ./hot second=300)'
    assert_equal "$(hot test,exe,symbol)" "a hot first | b hot second"
    assert_equal "$(report_value '[.processes.total, .processes.incomplete]')" "[3,2]"
}

@test "a static program has its rank, and its name in a runner's list" {
    require_program ctest
    export -n BATS_TEST_FILENAME BATS_TEST_NAME
    build_static hot
    printf 'add_test(%s "%s" %s=200)\n' one "$PWD/hot" first two "$PWD/hot" second >CTestTestfile.cmake
    echo 'set_tests_properties(two PROPERTIES ENVIRONMENT PMI_RANK=3)' >>CTestTestfile.cmake
    sampled ctest
    assert_equal "$(hot test,rank,symbol)" "one ? first | two 3 second"
    PRETALLY_ARGS=off sampled sh -c './hot first=200 test=hunter2; true'
    assert_equal "$(record_value 'map(select(.origin == "sampled") | [.exe, .args, .cwd])')" \
        '[["hot",null,null]]'
}

@test "a static program that has ended before the tool looks has its test, rank and arguments" {
    export -n BATS_TEST_FILENAME BATS_TEST_NAME
    build_static hot
    cat >start.py <<'END'
import os, subprocess, threading
def start(rank):
    variables = dict(os.environ, PRETALLY_TEST=f"t{rank}", PMI_RANK=str(rank))
    if rank == 3:
        subprocess.run(["hot", "first=40"], env=dict(variables, PATH="/absent:."))
    else:
        os.waitpid(os.posix_spawn("./hot", ["hot", "first=40"], variables), 0)
for rank in 3, 4, 5:
    threading.Thread(target=start, args=[rank]).start()
END
    sampled sh -c 'kill -STOP $PPID; PRETALLY_TEST=t1 PMI_RANK=1 ./hot first=40
        (export PRETALLY_TEST=t2 PMI_RANK=2; exec ./hot first=40)
        /usr/bin/python3 start.py; kill -CONT $PPID'
    assert_equal "$(report_value '[.rows[].key | select(.symbol == "first") | [.test, .rank]] | sort' \
        --by test,rank,symbol)" '[["t1",1],["t2",2],["t3",3],["t4",4],["t5",5]]'
    assert_equal "$(record_value 'map(select(.origin == "sampled") | [.args[1], (.cwd | rtrimstr("/.")), .problem]) | unique')" \
        "[[\"first=40\",\"$(pwd -P)\",null]]"
    assert_silent find pretally.out -name '.*'
}

@test "one that no shim started either is a gap, and is not the harness's" {
    export -n BATS_TEST_FILENAME BATS_TEST_NAME
    build_static hot
    sampled sh -c 'kill -STOP $PPID; ./hot test=b exec second=40; kill -CONT $PPID'
    assert_equal "$(report_value '.rows[].key | select(.symbol == "second").test' --by test,symbol)" "(unknown)"
    run -1 pretally report --by test,symbol --strict
    assert_contains "$output" "hot ended before its variables and arguments could be read"
}

@test "a Go program is sampled" {
    sampled gojq -n 'reduce range(1000000) as $i (0; . + $i)'
    assert_between "$(report_value '[.rows[] | select(.key.module == "gojq").samples] | add' \
        --by symbol --strict)" 50 100000
}

@test "a process that is killed loses no samples" {
    run -137 sampled "$HOT" first=150 kill
    assert_between "$(milliseconds first)" 130 250
}

@test "a program that the filter leaves out is not sampled, static or not" {
    build_static hot
    mv hot a-static-program-left-out
    pretally run -q --sample=cpu-clock:u --exclude 'hot,*-left-out' -- sh -c \
        '"$HOT" first=100; ./a-static-program-left-out first=100; ln -s "$HOT" kept; ./kept second=100'
    assert_equal "$(hot exe,symbol --strict)" "kept second"
}

@test "a program that cannot write its record is sampled all the same" {
    require_namespaces
    sampled unshare --user --map-root-user --mount sh -c \
        'mount -t tmpfs -o ro none pretally.out && exec "$HOT" second=100'
    assert_between "$(milliseconds second)" 70 150
    assert_contains "$(output_of pretally report)" "unable to write"
}

@test "a process with other settings samples itself, and only once" {
    sampled sh -c 'PRETALLY_SAMPLE_RATE=2000 "$HOT" first=200; PRETALLY_SAMPLE=off "$HOT" second=100'
    assert_between "$(milliseconds first)" 170 300
    assert_equal "$(milliseconds second)" 0
    assert_equal "$(record_value 'map(.rate_hz | values) | unique')" "[1000,2000]"
}

@test "so does a nested run's, and one that got the variables from outside the tree" {
    mkfifo variable finished
    (read -r handed <variable && preloaded PRETALLY_RUN="$handed" "$HOT" second=200
        echo >finished) 3>&- &
    sampled sh -c 'pretally run -q -o inner --sample=cpu-clock:u -- "$HOT" first=200
        printenv PRETALLY_RUN >variable; cat finished'
    assert_between "$(milliseconds first pretally.out inner)" 170 300
    assert_between "$(milliseconds second)" 170 300
}

@test "a static program in a nested run is sampled by that run alone" {
    build_static hot
    sampled sh -c 'pretally run -q -o inner --sample=cpu-clock:u -- sh -c "./hot first=200; true"
        ./hot second=200; true'
    assert_between "$(milliseconds first pretally.out inner)" 170 300
    assert_between "$(milliseconds second pretally.out inner)" 170 300
}

@test "what goes on after the run has ended is a gap" {
    mkfifo go finished
    sampled sh -c '(read -r _ <go; "$HOT" first=50; echo >finished) >/dev/null 2>&1 3>&- & sleep 0.2'
    echo >go
    cat finished
    sleep 0.2
    run -1 pretally report --by symbol --strict
    assert_contains "$output" "sampled only until"
    assert_contains "$output" "had ended, or could not follow it"
}

@test "samples that were lost while the tool stood still are counted, and the rest are named" {
    (($(uname -r | cut -d. -f1) >= 6)) || skip "before Linux 6.0, only a later sample tells of a loss"
    pretally run -q --sample=cpu-clock:u --sample-rate 10000 -- taskset -c "$(last_cpu)" sh -c \
        'kill -STOP $PPID; "$HOT" first=1300; kill -CONT $PPID; sleep 0.2; "$HOT" second=200'
    local lost
    lost=$(notes_of "lost samples" | cut -d' ' -f1)
    assert_between $((lost + $(report_value .total.samples --by symbol))) 11000 22000
    assert_between "$lost" 500 12000
    assert_equal "$(hot symbol)" "first | second"
}
