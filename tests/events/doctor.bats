#!/usr/bin/env bats
# pretally doctor. tests/guest has the obstacles that take another kernel or CPU.
# shellcheck source=../lib/common.bash
source "$BATS_TEST_DIRNAME/../lib/common.bash"

# finds SEVERITY SUBJECT TEXT: in the last output.
finds() {
    assert_contains "$(grep -E "^$1 +$2 " <<<"$output")" "$3" || fail "$output"
}

@test "a working setup has no problem, and doctor neither runs the program nor leaves a file" {
    mkdir empty
    cd empty
    run -0 pretally doctor -e page-faults -o new/counts touch started
    finds ok events "counted: page-faults"
    finds ok folder "$PWD/new/counts can be created"
    finds ok program "touch loads the library"
    finds '(ok|limit)' permission "kernel.perf_event_paranoid is $(</proc/sys/kernel/perf_event_paranoid)"
    assert_silent ls -A
}

@test "a container's seccomp filter is named, whether it refuses or kills" {
    run -1 "$PROGRAMS/host_habits" refuses_counters "$BUILD/pretally" doctor
    finds problem permission "a seccomp filter is on, and perf_event_open fails: Operation not permitted"
    assert_contains "$output" "try: start the container with --cap-add PERFMON"
    run -1 "$PROGRAMS/host_habits" kills_for_counters "$BUILD/pretally" doctor
    finds problem permission "a seccomp filter kills any program that calls perf_event_open"
}

@test "mistakes in the config, the variables and the events are all named in one go" {
    printf '[counters]\nevents = faults, cycels\nsplti = cpu\n[thresholds]\nfaults = much\n' >config
    printf '[metrics]\nrate = page-faults / tsak-clock / wall_ns\n' >>config
    PRETALLY_CONFIG=config PRETALLY_EVENT=cs PRETALLY_SAMPLE=cpu-clok run -1 pretally doctor
    finds problem config "config:3: "
    finds problem config "did you mean 'split'"
    finds problem config "faults under [thresholds]"
    finds problem config "the variable PRETALLY_EVENT means nothing"
    finds problem events "did you mean 'cycles'?"
    finds problem sample "did you mean 'cpu-clock'?"
    assert_equal "$(grep -c '^limit  *metrics' <<<"$output")" 1
    finds limit metrics "rate needs tsak-clock"
    run -1 pretally doctor -c missing.ini
    finds problem config "cannot read the config missing.ini"
    run -1 pretally doctor -e , --sample=,
    finds problem events "names no event"
}

@test "an event that would read a false 0 is a problem" {
    run -1 pretally doctor -e cs:u
    finds problem events "not permitted (it happens only in the kernel): cs:u"
}

@test "a folder that cannot be written is named, with the cause" {
    touch file
    ln -s nowhere dangling
    run -1 pretally doctor -o file/counts
    finds problem folder "$PWD/file/counts: Not a directory"
    run -1 pretally doctor -o dangling
    finds problem folder "cannot write records to $PWD/dangling"
    run -1 bash -c 'ulimit -f 0; exec pretally doctor -o .'
    finds problem folder "File too large"
}

@test "a static, setuid, missing or excluded program is named" {
    cc -static -x c -o static - <<<'int main(void) { return 0; }'
    printf '#!%s\n' "$PWD/static" >script
    cp "$PROGRAMS/pages" setuid
    chmod u+xs script setuid
    for program in static script; do
        run -1 pretally doctor -e faults ./$program
        finds problem program "$program is static"
        assert_contains "$output" "try: make it the command of \`pretally run\`"
    done
    run -0 pretally doctor -e faults ./setuid
    finds limit program "is setuid or setgid: it loads the library for you, but not for other users"
    run -1 pretally doctor $'./miss\033ing'
    finds problem program 'miss\x1bing is not found'
    run -1 pretally doctor --exclude 's?,cc' sh
    finds problem program "the filter leaves sh out: include is '', and exclude is 's?,cc'"
}

@test "a missing library is named" {
    cp "$BUILD/pretally" .
    run -1 ./pretally doctor
    finds problem library "libpretally.so is neither beside this program nor in ../lib"
}
