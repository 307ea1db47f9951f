#!/usr/bin/env bats
# The libraries that were built here, in programs that run on glibc 2.28 and its own loader.
# shellcheck source=../lib/safety.bash
source "$BATS_TEST_DIRNAME/../lib/safety.bash"

OLD=${XDG_CACHE_HOME:-$HOME/.cache}/pretally/glibc-2.28/x86_64-conda-linux-gnu/sysroot

# old_cc OUTPUT SOURCE [ARGUMENT]...
old_cc() {
    [[ $(uname -m) == x86_64 ]] || skip "the old glibc is for x86-64"
    command -v micromamba >/dev/null || [[ -d $OLD ]] || skip "micromamba, which fetches glibc 2.28, is missing"
    [[ -d $OLD ]] || not_installed "glibc 2.28"
    gcc -D_GNU_SOURCE --sysroot="$OLD" -B"$OLD/usr/lib64" -L"$OLD/usr/lib64" -o "$@" \
        "-Wl,--dynamic-linker=$OLD/lib64/ld-2.28.so,--disable-new-dtags,-rpath=$OLD/lib64"
}

@test "a program that has only libc is counted, under LD_PRELOAD and under run" {
    old_cc pages "$ROOT/tests/programs/pages.c"
    assert_contains "$(LD_TRACE_LOADED_OBJECTS=1 ./pages)" "$OLD/lib64/libc.so.6"
    unchanged ./pages 3000
    assert_counted 1 3
    pretally run -q -e os -- ./pages 3000
    assert_between "$(event_total page-faults)" 3000 3100
    assert_equal "$(record_value 'map(.cpu_model // empty) | unique | length')" 1
}

@test "each of our libraries binds all its symbols there, and one with a newer symbol does not" {
    old_cc pages "$ROOT/tests/programs/pages.c"
    for library in "$SHIM" "$BUILD"/jit/*.so*; do
        run -0 env LD_BIND_NOW=1 LD_PRELOAD="$library" ./pages 0
        assert_silent echo -n "$output"
    done
    # One symbol has a newer version, and the other has moved into libc.
    for symbol in gettid dlopen; do
        gcc -w -shared -fPIC -o newer.so -x c - <<<"int $symbol(void); int use(void) { return $symbol(); }"
        run ! env LD_BIND_NOW=1 LD_PRELOAD="$PWD/newer.so" ./pages 0
        assert_contains "$output" "' not found"
    done
}

@test "threads, children and fatal signals are counted" {
    old_cc instructions "$ROOT/tests/programs/instructions.c" -pthread
    unchanged ./instructions 100 threads
    assert_equal "$(report_value '[.rows[].key.thread] | map(select(. != null)) | length' --by thread records/threads)" 4
    unchanged ./instructions 100 fork
    assert_processes "2, 0 incomplete"
    unchanged ./instructions 100 exec
    assert_processes "1, 0 incomplete"
    unchanged ./instructions 100 signal
    assert_last_reading .signal 15
}

@test "a plugin may bring libpthread and libutil later, and its threads are told apart" {
    old_cc host "$BATS_TEST_DIRNAME/hosts/old_glibc.c" -ldl
    old_cc plugin.so "$BATS_TEST_DIRNAME/hosts/old_glibc.c" -DPLUGIN -shared -fPIC -pthread -lutil
    assert_lacks "$(LD_TRACE_LOADED_OBJECTS=1 ./host)" libpthread
    unchanged ./host plugin ./plugin.so
    assert_equal "$observed" $'exit 7\nexit 0'
    assert_counted 2 5
    assert_equal "$(report_value "[.rows[] | $FAULTS / 1000 | floor | select(. > 0)] | sort" \
        --by thread records/threads)" "[1,2,2]"
}

@test "the functions that glibc lacks work, and the older ones hide our thread and descriptors" {
    old_cc host "$BATS_TEST_DIRNAME/hosts/old_glibc.c" -ldl
    unchanged ./host looks_for_newer_functions
    assert_contains "$observed" "1 -1 No such file"
    unchanged ./host looks_at_itself
    assert_contains "$observed" "1 threads, 0 high descriptors"
}

@test "without libdl, libpfm4's names count under run, and say what they need under LD_PRELOAD" {
    old_cc pages "$ROOT/tests/programs/pages.c"
    pretally run -q -e PERF_COUNT_SW_PAGE_FAULTS:u -- ./pages 3000
    assert_between "$(event_total PERF_COUNT_SW_PAGE_FAULTS:u)" 3000 3100
    run -0 preloaded PRETALLY_DIR=bare PRETALLY_EVENTS=PERF_COUNT_SW_PAGE_FAULTS,page-faults ./pages 3000
    assert_contains "$output" "add libdl.so.2 to LD_PRELOAD"
    assert_between "$(event_total page-faults bare)" 3000 3100
}
