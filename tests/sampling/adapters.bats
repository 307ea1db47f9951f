#!/usr/bin/env bats
# One set of cases, through every interface by which a JIT can announce its code.
# shellcheck source=../lib/sampling.bash
source "$BATS_TEST_DIRNAME/../lib/sampling.bash"

WITH_UNLOADS="intel intel-starts intel-v2 oprofile"
WITH_LINES="$WITH_UNLOADS jitdump jitdump-shifted"

jit() {
    echo "through $1"
    LD_LIBRARY_PATH=$BUILD/jit sampled "$PROGRAMS/tiny_jit" "$@"
}

# expect INTERFACES ROWS STEP...: the rows by symbol and line, through each interface.
expect() {
    local interface
    for interface in $1; do
        jit "$interface" "${@:3}"
        assert_equal "$(hot symbol,line)" "$2"
    done
}

@test "a method without debug information" {
    expect "$WITH_LINES map" "plain method(int) ?" "load=plain method(int)" run=40
}

@test "a single line" {
    expect "$WITH_LINES" "f a.js:7" load=f,a.js:7 run=40
    expect map "f ?" load=f,a.js:7 run=40
}

@test "several lines, which need not rise, and one of which is 0" {
    expect "$WITH_LINES" "f ? | f a.js:3 | f a.js:7 | f a.js:9" \
        load=f,a.js:7,a.js:9,a.js:0,a.js:3 run=120
}

@test "several files" {
    expect "$WITH_LINES" "f a.js:1 | f a.js:2 | f b.js:1" load=f,a.js:1,b.js:1,a.js:2 run=100
}

@test "unloaded code keeps its earlier samples, and gets no later ones" {
    local steps=("load=gone,a.js:1,b.js:2" slot=1 "load=kept,c.js:3" slot=0 run=60 unload run=40
        slot=1 run=40)
    expect "$WITH_UNLOADS" "? ? | gone a.js:1 | gone b.js:2 | kept c.js:3" "${steps[@]}"
    # The files cannot say that code is gone.
    expect "jitdump" "gone a.js:1 | gone b.js:2 | kept c.js:3" "${steps[@]}"
    expect "map" "gone ? | kept ?" "${steps[@]}"
}

@test "an address is reused, with an unload or without" {
    local steps=("load=a,a.js:1" run=40 unload "load=b,b.js:2" run=40 load=c run=40)
    expect "$WITH_LINES" "a a.js:1 | b b.js:2 | c ?" "${steps[@]}"
    assert_silent notes_of jit
    expect map "c ?" "${steps[@]}"
    assert_contains "$(notes_of jit)" "its perf map lists several methods"
}

@test "two methods that take turns at one address get their 75% and 25%, by method and by line" {
    depends_on_noise
    local steps=()
    for _ in {1..20}; do
        steps+=("load=large,jit.src:10" run=24 unload "load=small,jit.src:20" run=8 unload)
    done
    for interface in intel oprofile jitdump; do
        jit "$interface" "${steps[@]}"
        assert_between "$(percent symbol large)" 70 80
        assert_between "$(percent symbol small)" 20 30
        assert_between "$(percent line jit.src:10)" 70 80
        assert_between "$(percent line jit.src:20)" 20 30
    done
}

@test "the child of a fork has its parent's methods, and can replace them" {
    expect "intel oprofile" "new b.js:2 | old a.js:1" load=old,a.js:1 fork run=40 load=new,b.js:2 run=40
    expect "jitdump" "old a.js:1" load=old,a.js:1 fork fork run=40
    expect "map" "old ?" load=old fork run=40
}

@test "many threads announce methods at once" {
    expect "intel oprofile jitdump map" \
        "thread0.300 ? | thread1.300 ? | thread2.300 ? | thread3.300 ?" threads=300
    jit intel threads=300
    assert_equal "$(record_value 'map(select(.type == "jit").name) | unique | length')" 1200
}

@test "two clients use the same id, and one unloads its own method" {
    expect intel "? ? | theirs ?" id=1 load=ours slot=1 "client=$PROGRAMS/libhot.so" id=1 load=theirs \
        client slot=0 unload run=40 slot=1 run=40
}

@test "inlined code has its own lines and its caller's name" {
    expect intel "f a.js:8 | f b.js:1" load=f,a.js:7,a.js:8 inline=b.js run=80
}

@test "an update keeps the method's name, and only new content loses its lines" {
    expect intel "f ? | f a.js:8" load=f,a.js:7,a.js:8 update=1 run=80
    expect intel "f a.js:7 | f a.js:8" load=f,a.js:7,a.js:8 update=2 run=80
}

@test "a method moves, and takes its lines along" {
    depends_on_noise
    expect "jitdump jitdump-shifted" "? ? | f a.js:1 | f a.js:2" \
        load=f,a.js:1,a.js:2 move=1 run=80 slot=0 run=40
    assert_between "$(percent symbol f)" 55 78
}

@test "a name is text, whatever its bytes, and a mangled one is demangled" {
    expect "intel oprofile jitdump map" "space::run(int) ?" load=_ZN5space3runEi run=40
    for interface in intel jitdump map; do
        jit "$interface" load=$'<b>"\\\e[2J\xff' run=40
        assert_contains "$(hot symbol)" $'<b>"\\\e[2J'
        assert_lacks "$(pretally report --by symbol)" $'\e'
    done
}

@test "the adapters do nothing where the process is not sampled, or the shim is not loaded" {
    export INTEL_JIT_PROFILER64=$BUILD/jit/libpretally-intel.so LD_LIBRARY_PATH=$BUILD/jit
    for interface in intel oprofile; do
        "$PROGRAMS/tiny_jit" "$interface" load=f,a.js:1 run=1 unload
        preloaded "$PROGRAMS/tiny_jit" "$interface" load=f,a.js:1 run=1 unload
    done
    assert_equal "$(record_value 'map(.type) | unique')" '["reading","start"]'
}

@test "run and env set Intel's variables when sampling, unless the user has" {
    local show=(printenv INTEL_JIT_PROFILER64 INTEL_JIT_BACKWARD_COMPATIBILITY)
    assert_equal "$(sampled "${show[@]}")" "$BUILD/jit/libpretally-intel.so"$'\n1'
    assert_equal "$(eval "$(pretally env --sample)" && "${show[@]}")" \
        "$BUILD/jit/libpretally-intel.so"$'\n1'
    assert_equal "$(INTEL_JIT_PROFILER64=mine.so sampled "${show[@]}")" $'mine.so\n1'
    assert_lacks "$(INTEL_JIT_PROFILER64=mine.so pretally env --sample)" INTEL_JIT_PROFILER64
    assert_lacks "$(output_of pretally env; output_of pretally run -q -- env)" INTEL_JIT
}

@test "once installed, both adapters work from their private folder" {
    make -s -C "$ROOT" -o all O="${BUILD#"$ROOT"/}" PREFIX="$PWD/prefix" install
    for interface in intel oprofile; do
        LD_LIBRARY_PATH=$PWD/prefix/lib/pretally prefix/bin/pretally run -q -o $interface \
            --sample=cpu-clock:u -- "$PROGRAMS/tiny_jit" $interface load=f,a.js:1 run=40
        assert_equal "$(hot symbol,line $interface)" "f a.js:1"
        assert_contains "$(record_value 'map(.path)' $interface)" "$PWD/prefix/lib/pretally/lib"
    done
}
