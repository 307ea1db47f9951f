#!/usr/bin/env bats
# pretally run, as a wrapper around a command.
# shellcheck source=../lib/common.bash disable=SC2016
source "$BATS_TEST_DIRNAME/../lib/common.bash"

@test "it ends as the command did, and its summary keeps off stdout" {
    run -3 --separate-stderr pretally run -- sh -c 'cat; exit 3' <<<"passed on"
    assert_equal "$output" "passed on"
    # shellcheck disable=SC2154
    assert_contains "$stderr" "2 processes"
    assert_equal "$("$PYTHON" -c 'import subprocess
print(subprocess.run(["pretally", "run", "-q", "--append", "sh", "-c", "kill -USR1 $$"]).returncode)')" \
        "-$(kill -l USR1)"
}

@test "a command that cannot run gives the shell's status, and moves nothing" {
    pretally run -q -- true
    touch plain
    run -127 pretally run -- no-such-command
    assert_contains "$output" "command not found"
    run -126 pretally run -- ./plain
    run -2 pretally run
    [[ ! -e pretally.out.1 ]]
}

@test "signals are passed on" {
    for signal in TERM HUP USR1; do
        run -42 "$PYTHON" -c 'import signal, subprocess, sys
script = "trap \"exit 42\" TERM HUP USR1; echo ready; while :; do sleep 0.05; done"
run = subprocess.Popen(["pretally", "run", "-q", "sh", "-c", script], stdout=subprocess.PIPE)
run.stdout.readline()
run.send_signal(signal.Signals["SIG" + sys.argv[1]])
sys.exit(run.wait())' "$signal"
    done
}

@test "it adds to LD_PRELOAD, once" {
    run -0 env LD_PRELOAD="libm.so.6" pretally run -q -- pretally run -q -o inner -- printenv LD_PRELOAD
    assert_equal "$output" "libm.so.6:$SHIM"
}

@test "it holds the events open while the command runs" {
    run -0 pretally run -q -e page-faults,task-clock -- sh -c 'ls -l /proc/$PPID/fd'
    assert_equal "$(grep -c perf_event <<<"$output")" 2
}

@test "a second run moves the first one's records aside" {
    pretally run -q --label first -- true
    run -0 pretally run -q --label second -- true
    assert_contains "$output" "moved the earlier records to $PWD/pretally.out.1"
    pretally run -q --label third -- true
    assert_equal "$(for folder in pretally.out{.1,.2,}; do
        report_value '.rows[].key.label' --by label "$folder"
    done | xargs)" "first second third"
}

@test "what an earlier run has left running is named in the next one's report" {
    mkfifo go over
    pretally run -q -- sh -c '(read -r _ <go; /bin/true; echo >over) >/dev/null 2>&1 3>&- &'
    pretally run -q -- sh -c 'echo >go; read -r _ <over'
    assert_contains "$(report_value '.notes[] | select(.kind == "runs").text')" \
        "1 of these programs did not come from the \`run\` that is recorded here"
    assert_silent report_value '.notes[] | select(.kind == "runs")' pretally.out.1
}

@test "an event that only some programs had is named" {
    pretally run -q -e task-clock:u -- sh -c 'PRETALLY_EVENTS=task-clock:u,faults:u /bin/true; :'
    assert_equal "$(report_value '.notes[] | select(.kind == "event").text')" \
        "not counted in the programs that had other events or privileges: faults:u"
}

@test "a summary that cuts no rows keeps their order" {
    run -0 pretally run -r 3 -e page-faults --by repeat -- \
        sh -c 'echo >>turns; exec "$0" "$(wc -l <turns)000"' "$PROGRAMS/pages"
    assert_equal "$(grep -oE '^ *[1-3] ' <<<"$output" | xargs)" "1 2 3"
}

@test "--append adds to them, and its summary is of the new run" {
    pretally run -q -- true
    run -0 pretally run --append -- cat /dev/null
    assert_lacks "$output" true
    assert_equal "$(report_value '[.rows[].key.exe] | sort')" '["cat","true"]'
}

@test "a folder with other files, or with a live run, is not moved" {
    pretally run -q -- true
    echo notes >pretally.out/notes.txt
    run -2 pretally run -- touch started
    assert_contains "$output" "--append"
    run -2 pretally run -q -o busy -- pretally run -o busy -- touch started
    assert_contains "$output" "another run is writing"
    [[ ! -e started && -e pretally.out/notes.txt ]]
}

@test "a summary that the records could not give is refused before the command starts" {
    for case in symbol:--sample line,thread:--sample 'core:--split cpu' 'thread:--split thread' \
        'interval:-I 100'; do
        run -2 pretally run --by "${case%:*}" -- touch started
        assert_contains "$output" "add ${case#*:}"
        [[ ! -e started ]]
        read -ra remedy <<<"${case#*:}"
        run -0 pretally run --by "${case%:*}" "${remedy[@]}" -- true
        assert_contains "$output" "records: "
    done
}
