#!/usr/bin/env bats
# Hosts that have their own ideas about signals, threads and the loader.
# shellcheck source=../lib/safety.bash
source "$BATS_TEST_DIRNAME/../lib/safety.bash"

HOSTS=$BATS_TEST_DIRNAME/hosts

# sanitized COMPILER SANITIZER [FLAG]...: builds ./host. Of a report, only the summary is compared,
# since the rest holds pids.
sanitized() {
    "$1" -pthread -fsanitize="$2" "${@:3}" -o host "$HOSTS/sanitized.c"
    WRAPPER=(setarch -R env {A,T,M,L,UB}SAN_OPTIONS=symbolize=0)
    STDERR_FILTER='s/^(SUMMARY: [A-Za-z]+: [a-z -]+).*/\1/p'
}

runs_clean() {
    unchanged ./host
    assert_equal "$observed" $'ran\nexit 3'
    assert_processes "2, 0 incomplete"
    unchanged ./host term
    assert_equal "$observed" $'ran\nsignal 15'
    assert_processes "2, 0 incomplete"
}

# finds FAULT STATUS WORDS
finds() {
    unchanged ./host "$1"
    assert_contains "$observed" "exit $2"
    assert_contains "$observed" "$3"
    assert_processes "2, 0 incomplete"
}

@test "AddressSanitizer, of gcc and of clang" {
    for compiler in gcc clang; do
        sanitized "$compiler" address,undefined -fno-sanitize=object-size
        runs_clean
        finds overflow 1 heap-buffer-overflow
    done
    unchanged PRETALLY_EVENTS=perf::faults ./host
}

@test "gcc's AddressSanitizer, in a host with options of its own" {
    sanitized gcc address -DOWN_OPTIONS
    finds overflow 42 heap-buffer-overflow
}

@test "ThreadSanitizer, of gcc and of clang" {
    for compiler in gcc clang; do
        sanitized "$compiler" thread
        runs_clean
        finds race 66 "data race"
    done
    unchanged PRETALLY_EVENTS=perf::faults ./host
}

@test "MemorySanitizer and LeakSanitizer" {
    sanitized clang memory
    runs_clean
    sanitized gcc leak
    runs_clean
}

@test "Valgrind finds no leak of ours" {
    require_program valgrind
    unset 'MODES[plain]' 'MODES[samples]'
    unchanged valgrind -q --leak-check=full --error-exitcode=9 /bin/echo alive
    assert_equal "$observed" $'alive\nexit 0'
    # Valgrind itself is a static program.
    assert_processes "1, 1 incomplete"
    assert_last_reading .reason exit
}

@test "musl programs" {
    musl-gcc -D_GNU_SOURCE -o state "$ROOT/tests/programs/host_state.c"
    unchanged ./state
    assert_contains "$observed" "no error"
    assert_processes "3, 0 incomplete"
    musl-gcc -o host "$HOSTS/sanitized.c"
    runs_clean
}

@test "a static program is untouched, and named as incomplete" {
    gcc -static -o static "$ROOT/tests/programs/pages.c"
    unchanged sh -c './static 10; exec ./static 10'
    assert_processes "2, 2 incomplete"
    run -1 pretally report --strict records/plain
    assert_contains "$(grep 'without leaving a record' <<<"$output")" "static (2)"
}

@test "another preload sees the same calls, before the shim or after it" {
    for place in BEFORE AFTER; do
        local BEFORE='' AFTER=''
        printf -v "$place" %s "$PROGRAMS/libneighbour.so"
        unchanged env sh -c 'trap "" INT; echo hello >&2; exit 4'
        assert_contains "$observed" "neighbour: execvp sh"
        assert_contains "$observed" "neighbour: _exit 4"
        assert_processes "1, 0 incomplete"
    done
}

@test "an allocator that we are the first to call finds its settings" {
    gcc -o host "$HOSTS/allocator.c"
    for events in page-faults perf::faults; do
        unchanged PRETALLY_EVENTS=$events ALLOCATOR_SETTING=found ./host
        assert_equal "$observed" $'found\nexit 0'
    done
}

@test "functions with two versions behave as the current one" {
    echo 'echo run by the shell' >script
    chmod +x script
    unchanged "$PROGRAMS/host_children" spawns ./script
    assert_equal "$observed" $'8\n8\nexit 0'
    unchanged "$PROGRAMS/host_endings" exits_quickly
    assert_equal "$observed" "exit 4"
}

@test "a later preload's indirect function is found, in either kind of symbol table" {
    AFTER=$PWD/chosen.so
    for style in gnu sysv; do
        gcc -shared -fPIC -Wl,--hash-style=$style -o chosen.so "$HOSTS/chosen_dup2.c"
        unchanged sh -c 'echo hello >&2'
        assert_contains "$observed" "chosen: dup2 2 1"
    done
}

@test "a hook's first call neither waits for the loader nor takes its message" {
    gcc -shared -fPIC -pthread -DPLUGIN -o plugin.so "$HOSTS/first_calls.c"
    gcc -o host "$HOSTS/first_calls.c"
    unchanged ./host
    assert_contains "$observed" "./missing.so: cannot open"
}

@test "the hooks of a shim that is loaded after libc reach libc" {
    run -0 "$PYTHON" -c 'import ctypes, sys; print(ctypes.CDLL(sys.argv[1]).dup2(1, 50))' "$SHIM"
    assert_equal "$output" 50
}

@test "a shim that is built with -flto gets its arguments and its settings" {
    make --silent -C "$ROOT" O="$PWD/build" CFLAGS='-O1 -flto' shim
    SHIM=$PWD/build/libpretally.so
    preloaded PRETALLY_DIR=elsewhere /bin/true word
    assert_equal "$(record_value '.[0].args' elsewhere)" '["/bin/true","word"]'
}

@test "Python" {
    unchanged "$PYTHON" "$HOSTS/host.py" exit
    assert_contains "$observed" $'child\nexit 3'
    assert_processes "3, 0 incomplete"
    unchanged "$PYTHON" "$HOSTS/host.py" term
    assert_contains "$observed" "signal 15"
    assert_processes "3, 0 incomplete"
}

@test "node" {
    require_program node
    local node
    node=$(node -p process.execPath)
    unchanged "$node" "$HOSTS/host.js" exit
    assert_equal "$observed" $'child\nexit 3'
    assert_processes "2, 0 incomplete"
    unchanged "$node" "$HOSTS/host.js" term
    assert_equal "$observed" $'child\nsignal 15'
    assert_processes "2, 0 incomplete"
}

@test "the JVM" {
    require_program javac
    javac -d . "$HOSTS/Host.java"
    unchanged java -Xcheck:jni Host exit
    assert_equal "$observed" $'child\noverflowed\nexit 3'
    assert_processes "2, 0 incomplete"
    unchanged java Host term
    assert_equal "$observed" $'child\noverflowed\nexit 143'
}

@test "Rust" {
    # rustup's stand-in, which may come first in PATH, can lack a toolchain.
    require_program /usr/bin/rustc
    /usr/bin/rustc -A warnings -o host "$HOSTS/host.rs"
    WRAPPER=(prlimit --stack=1000000)
    STDERR_FILTER='s/.*(overflowed its stack).*/\1/p'
    for ending in "exit:exit 3" "overflow:signal 6" "crash:signal 11"; do
        unchanged ./host "${ending%:*}"
        assert_contains "$observed" "${ending#*:}"
        assert_processes "2, 0 incomplete"
    done
}

# Debian builds gojq as a static program, and fzf as a dynamic one.
@test "Go programs are unchanged, and run counts them from outside" {
    for command in "gojq -n 1+2" "fzf --version"; do
        # shellcheck disable=SC2086
        unchanged $command
        assert_contains "$observed" "exit 0"
        # shellcheck disable=SC2086
        pretally run -q -o "${command%% *}" -- $command
        assert_equal "$(report_value "[.processes.total, .processes.incomplete, (.total | $FAULTS > 100)]" \
            --strict "${command%% *}")" '[1,0,true]'
    done
}
