#!/usr/bin/env bats
# Call stacks, as `run` unwinds them and as a process finds its own.
# shellcheck source=../lib/stacks.bash
source "$BATS_TEST_DIRNAME/../lib/stacks.bash"

CLIENTS=$BATS_TEST_DIRNAME/clients

stacked() {
    pretally run -q --stacks --sample=cpu-clock:u -- "$@"
}

# build_stacked FLAG...
build_stacked() {
    cc -D_GNU_SOURCE -O2 -g -pthread "$@" -o stacked "$ROOT/tests/programs/stacked.c"
}

@test "without frame pointers, stacks lead through libc, a handler, a thread, a fork, dlopen and 150 frames" {
    build_stacked -fomit-frame-pointer
    LD_LIBRARY_PATH=$PROGRAMS stacked ./stacked {sorting,signalled,threaded,forked,opened,deep,realigned,timing}=40
    rm stacked
    assert_whole_scenes pretally.out
    assert_scene timing "$FROM_START;timing;"
}

@test "an inlined function is a frame, and its samples are still its caller's own" {
    stacked "$PROGRAMS/stacked" inlining=50
    assert_scene inlining "$FROM_START;inlining;inlined;spin"
    assert_equal "$(report_value '.rows[] | select(.key.symbol == "inlined") | [.samples, .total_samples > 30]' --by symbol)" "[0,true]"
}

@test "code without .eh_frame is unwound by its .debug_frame, compressed or not" {
    local compression
    for compression in none zlib; do
        build_stacked -fomit-frame-pointer -fno-asynchronous-unwind-tables -gz=$compression
        stacked ./stacked sorting=40 deep=40
        assert_scene sorting "$FROM_START;sorting;.*qsort.*;compare;spin"
        assert_scene deep "$FROM_START;deep;(descend;){150}spin"
    done
}

@test "time in the vDSO, which has no names, is explained" {
    stacked "$PROGRAMS/stacked" timing=100
    (($(stack_percent '\[vdso\]$') >= 30)) || skip "this kernel's vDSO has names, or takes little time"
    assert_contains "$(notes_of "unknown code" --by symbol)" "in the kernel's vDSO"
}

@test "a static program has stacks too" {
    build_stacked -static 2>/dev/null
    stacked ./stacked sorting=60
    assert_between "$(stack_percent '^_start;.*;main;sorting;.*;compare;spin')" 85 100
}

@test "a stack that is too deep is marked as cut, and a note gives the share" {
    stacked "$PROGRAMS/stacked" bulky=50 right=50
    assert_scene bulky '^\[cut\];bulky;spin'
    local note
    note=$(notes_of "cut stacks")
    assert_contains "$note" "% of the stacks are cut"
    assert_between "${note%%.*}" 20 32
}

@test "the records hold addresses, no stack memory, and each frame once" {
    SECRET=swordfish-on-the-stack stacked "$PROGRAMS/stacked" deep=300
    assert_lacks "$(cat pretally.out/*)" swordfish
    assert_between "$(record_value '[.[] | select(.type == "frames").addresses[]] | length')" 154 250
    assert_between "$(cat pretally.out/samples.* | wc -c)" 5000 25000
}

@test "stacks turn sampling on, by the flag, the variable or the config" {
    printf '[counters]\nstacks = yes\nsample = off\n' >stacks.ini
    pretally run -q -o flag --stacks -- "$PROGRAMS/stacked" left=30
    PRETALLY_STACKS=on pretally run -q -o variable -- "$PROGRAMS/stacked" left=30
    pretally run -q -o config -c stacks.ini -- "$PROGRAMS/stacked" left=30
    for folder in flag variable config; do
        assert_between "$(stack_percent ';main;left;spin' $folder)" 50 100
    done
    run -2 pretally run --stacks --sample=off -- true
    assert_contains "$output" "leave out --sample=off"
}

@test "a program that is killed keeps its stacks" {
    run stacked sh -c "ulimit -t 1; exec $PROGRAMS/stacked left=5000"
    assert_between "$(stack_percent "$FROM_START;left;spin")" 95 100
}

@test "a merged file gives the same stacks, and a lost line of frames cuts them" {
    stacked "$PROGRAMS/stacked" left=20 deep=20
    pretally merge -o merged.jsonl pretally.out
    assert_equal "$(pretally report --format folded merged.jsonl)" "$(pretally report --format folded)"
    grep -v '"type":"frames"' merged.jsonl >damaged.jsonl
    assert_equal "$(stack_percent '^\[cut\];' damaged.jsonl)" 100
}

@test "a process that samples itself follows frame pointers, in the child of a fork too" {
    build_stacked -O0 -fno-omit-frame-pointer
    sampled_bare PRETALLY_STACKS=on ./stacked right=30 forked=40 threaded=40 deep=20
    assert_scene right '^[^;]*libc[^;]*;main;right;spin'
    assert_scene forked '^[^;]*libc[^;]*;main;forked;spin'
    assert_scene threaded '^[^;]*(libc|start_thread)[^;]*;in_thread;spin'
    assert_scene deep '^\[cut\];(descend;){100,}spin'
    assert_lacks "notes: $(notes_of "cut stacks")" "look broken"
}

@test "where there are no frame pointers, the report says that those stacks look broken" {
    [[ $(uname -m) == x86_64 ]] || skip "only x86-64 programs lack frame pointers as a rule"
    build_stacked -fomit-frame-pointer
    sampled_bare PRETALLY_STACKS=on ./stacked right=20
    assert_between "$(stack_percent '^\[cut\];')" 90 100
    assert_contains "$(notes_of "cut stacks")" "look broken"
    assert_contains "$(notes_of "cut stacks")" "-fno-omit-frame-pointer"
}

@test "node's frames are named and walked" {
    stacked node --perf-prof --interpreted-frames-native-stack "$CLIENTS/spin.js"
    assert_between "$(stack_percent '^_start;.*node::Start.*;[^;]*spin.js:1[^;]*;[^;]*churnNumbers')" 50 100
}

@test "LLVM's frames are walked by its .eh_frame, without frame pointers" {
    clang -O1 -g -fomit-frame-pointer -fno-optimize-sibling-calls -fno-inline -c -emit-llvm -o program.bc \
        "$CLIENTS/two_loops.c"
    JITDUMPDIR=$PWD stacked lli -jit-kind=mcjit program.bc
    assert_between "$(stack_percent "$FROM_START;.*runFunction.*;main;large")" 60 80
}

@test "the JVM's frames are named and walked" {
    require_program javac
    javac -d . "$CLIENTS/Nested.java"
    stacked java -XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit \
        -XX:-Inline -Xbatch Nested
    assert_between "$(stack_percent '^(?!.cut).*JavaCalls::call_helper.*;[^;]*Nested.outer[^;]*;[^;]*Nested.inner')" 40 100
}

@test "Python's trampolines give its own functions" {
    local python=${XDG_CACHE_HOME:-$HOME/.cache}/pretally/python/bin/python3.12
    command -v micromamba >/dev/null || [[ -x $python ]] || skip "micromamba, which fetches Python 3.12, is missing"
    [[ -x $python ]] || not_installed "Python 3.12"
    PYTHONPERFSUPPORT=1 stacked "$python" "$CLIENTS/nested.py"
    assert_between "$(stack_percent '^_start;.*;py::<module>:.*;py::outer:.*;py::inner:')" 70 100
}
