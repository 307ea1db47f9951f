#!/usr/bin/env bats
# No process goes missing without a word.
# shellcheck source=../lib/safety.bash
source "$BATS_TEST_DIRNAME/../lib/safety.bash"

CHILDREN=$PROGRAMS/host_children

unattributed_percent() {
    pretally report "$@" | sed -En 's/^unattributed: ([0-9]+).*/\1/p'
}

@test "children with an empty environment see it empty, and are named as incomplete" {
    unchanged "$CHILDREN" starts_bare /usr/bin/env
    assert_processes "6, 5 incomplete"
    run -1 pretally report --strict records/plain
    assert_contains "$output" "env (3), sh (2)"
}

@test "follow counts them" {
    unchanged PRETALLY_FOLLOW=on "$CHILDREN" starts_bare "$PROGRAMS/pages" 1000
    assert_contains "$observed" "still empty"
    assert_counted 6 4
    run -0 preloaded PRETALLY_FOLLOW=on env -i LD_PRELOAD="$PROGRAMS/libhot.so" printenv LD_PRELOAD
    assert_equal "$output" "$SHIM:$PROGRAMS/libhot.so"
}

@test "our variable gives way to arguments that only just fit" {
    only_plain_mode
    WRAPPER=(prlimit --stack=524288)
    unchanged "$CHILDREN" fills_arguments /bin/true
    assert_between "${observed%%$'\n'*}" 120000 130000
}

@test "a child that is killed as it is born is still shown" {
    unchanged "$CHILDREN" kills_at_birth
    assert_processes "21, 20 incomplete"
}

@test "a child that tries several programs counts once" {
    build_static pages
    touch true
    unchanged "$CHILDREN" searches_after_vfork /absent/true ./true /bin/true
    assert_processes "2, 0 incomplete"
    unchanged "$CHILDREN" searches_after_vfork /absent / /etc/passwd
    assert_processes "1, 0 incomplete"
    unchanged "$CHILDREN" searches_after_vfork /absent / ./pages
    assert_processes "2, 1 incomplete"
}

@test "looking for a command that is missing, or cannot be run, is no gap" {
    touch unrunnable
    counted_look() {
        pretally run -q -- "$PYTHON" -c 'import os, subprocess, sys
for start in subprocess.run, lambda words: os.posix_spawnp(words[0], words, os.environ):
    try: start(sys.argv[1:])
    except OSError: continue
    sys.exit("it ran")' "$1"
    }
    for command in no-such-command-here /absent ./unrunnable; do
        counted_look "$command"
        assert_equal "$(report_value '[.processes.total, any(.total.events[]; .missing)]' --strict)" \
            '[1,false]'
    done
}

@test "a child that fails to exec one program and runs another is no gap" {
    unchanged "$CHILDREN" searches_after_vfork /etc/passwd /bin/true
    assert_processes "2, 0 incomplete"
}

@test "a line that is too long to write leaves a gap" {
    preloaded "$PYTHON" -c 'import os
for _ in range(2):
    os.waitpid(os.posix_spawn("/proc/self/exe", ["x" * 3000, "-c", ""], {}), 0)'
    run -1 pretally report --strict
    assert_equal "$(grep -c 'jsonl lacks a line that was too long to write' <<<"$output")" 1
}

@test "a line that could not be written leaves a gap, although the last one could" {
    preloaded "$PYTHON" -c 'import os, resource
limits = resource.getrlimit(resource.RLIMIT_FSIZE)
resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
os.environ["PRETALLY_TEST"] = "unseen"
resource.setrlimit(resource.RLIMIT_FSIZE, limits)'
    run -1 pretally report --strict
    assert_contains "$output" "lacks lines that could not be written"
    assert_equal "$(report_value .processes.incomplete)" 0
}

@test "a static program is named even if it execs one that leaves a record" {
    build_static host_habits
    unchanged sh -c './host_habits refuses_counters /bin/true; exec ./host_habits refuses_counters /bin/true'
    assert_processes "2, 2 incomplete"
    run -1 pretally report --strict records/plain
    assert_contains "$(grep 'without leaving a record' <<<"$output")" "host_habits (2)"
}

@test "a program that starts under another name than exec was given is no gap" {
    echo 'exit 0' >script
    chmod +x script
    local loader
    loader=$(ldd /bin/true | grep -o '/.*/ld-[^ ]*')
    unchanged sh -c "./script; env ./script; $loader /bin/true; exec $loader /bin/true"
    assert_processes "4, 0 incomplete"
    for left_out in none renamed last; do
        unchanged PRETALLY_EXCLUDE=$left_out "$CHILDREN" execs_by_other_names
        assert_processes "1, 0 incomplete"
    done
}

@test "the shells that libc starts write to the run's folder, and count once" {
    unchanged "$CHILDREN" uses_shells_elsewhere
    assert_equal "$observed" $'expanded\n256\n512\nexit 0'
    assert_processes "4, 0 incomplete"
}

@test "the shells of system and popen are named if they cannot write" {
    require_root
    open_to_all
    unchanged "$PROGRAMS/host_habits" uses_shell_unprivileged
    assert_processes "3, 2 incomplete"
}

@test "a parent does not grow with each child that gets thousands of variables" {
    unchanged "$CHILDREN" passes_many_variables /bin/true
    assert_equal "$observed" $'grew by 0\nexit 0'
    assert_processes "5, 0 incomplete"
}

@test "our thread starts after forkpty and _Fork" {
    for way in forks_terminal forks_without_handlers; do
        run -0 preloaded PRETALLY_INTERVAL=100 "$CHILDREN" "$way"
        assert_equal "$output" "exit 2"
        pretally report --strict
    done
}

@test "the child of a bare clone is recorded, with no false count" {
    unchanged "$CHILDREN" clones
    assert_processes "2, 0 incomplete"
    assert_equal "$(report_value "[.rows[] | $FAULTS != null] | sort" --by process records/plain)" '[false,true]'
}

@test "a program whose name starts with a dot is reported" {
    cp "$PROGRAMS/pages" .wrapped
    unchanged ./.wrapped 1000
    assert_counted 1 1
}

@test "records stay distinct where pids repeat, in namespaces side by side" {
    require_namespaces
    # shellcheck disable=SC2016
    unchanged sh -c 'for i in 1 2 3; do unshare --user --map-root-user --pid --fork "$0" 1000; done' \
        "$PROGRAMS/pages"
    assert_counted 7 3
    assert_reports '[.rows[] | select(.key.exe == "pages") | .key.pid]' '[1,1,1]' --by process
}

@test "a parent's children stay distinct where their pids repeat" {
    require_namespaces
    build_static pages
    WRAPPER=(unshare --user --map-root-user --pid --fork --mount-proc)
    "${WRAPPER[@]}" sh -c 'echo 9 >/proc/sys/kernel/ns_last_pid' || skip "the next pid cannot be chosen"
    # shellcheck disable=SC2016
    unchanged sh -c 'for program in "$0" ./pages "$0" ./pages; do
        echo 99 >/proc/sys/kernel/ns_last_pid; "$program" 1000; done; exit' "$PROGRAMS/pages"
    assert_processes "5, 2 incomplete"
    assert_reports '[.rows[] | select(.key.exe == "pages") | .key.pid]' '[100,100,100,100]' --by process
}

@test "run reports the share of CPU time that it could not attribute" {
    # shellcheck disable=SC2016
    local work=(sh -c '"$0" 30000; env $1 "$0" 30000; exit' "$PROGRAMS/pages")
    run -0 pretally run -o whole -- "${work[@]}" A=1
    assert_contains "$output" "unattributed: "
    pretally run -q -o half -- "${work[@]}" -i
    # The expected share comes from the lines themselves, so that no timing is asserted.
    for folder in whole half; do
        # shellcheck disable=SC2016
        expected=$(record_value 'def cpu: .usage | .user_us + .system_us;
            (map(select(.type == "reading")) | group_by(.id) | map(map(cpu) | max) | add) as $recorded |
            100 - 100 * $recorded / (.[] | select(.type == "run") | cpu) | floor' "$folder")
        assert_between "$(unattributed_percent "$folder")" "$expected" $((expected + 1))
    done
    assert_between "$(unattributed_percent half)" 1 99
}

@test "an orphan's time does not make up for what is unattributed" {
    # 3 outlives 2, and 4 is its child.
    jq -nc '{type: "run", run: "7", usage: {user_us: 1000, system_us: 0}},
        ([1, 0, 90], [2, 1, 20], [3, 2, 50], [4, 3, 40] | {id: "\(.[0])"} as $who |
            {type: "start"} + $who + {parent: "\(.[1])", run: "7", exe: "a", time_us: .[0]},
            {type: "reading"} + $who +
                {reason: "exit", time_us: .[2], usage: {user_us: 100, system_us: 0}})' >records.jsonl
    assert_equal "$(unattributed_percent records.jsonl)" 80
}

@test "run counts a static command from outside, and its children from inside" {
    build_static host_children
    run -0 pretally run -q -- ./host_children searches_after_vfork "$PROGRAMS/pages" 3000
    assert_equal "$(report_value "[.rows[] | [.key.exe, ($FAULTS / 1000 | floor)]] | sort" --strict)" \
        '[["host_children",1],["pages",3]]'
    assert_equal "$(record_value 'map(select(.type == "start")) | sort_by(.exe) | .[0].id == .[1].parent')" true
    # No CPU time is in two records.
    assert_equal "$(record_value 'def cpu: .usage | .user_us + .system_us;
        (map(select(.reason == "exit") | cpu) | add) <= (.[] | select(.type == "run") | cpu) + 4')" true
}

@test "run ends as its static command did, and keeps the counts of one that is killed outright" {
    build_static host_endings
    for number in 15 9; do
        run -0 "$PROGRAMS/outcome" pretally run -q -o "$number" -- ./host_endings signalled "$number"
        assert_equal "$output" "signal $number"
        assert_between "$(event_total page-faults --strict "$number")" 1000 1200
    done
}

@test "run says when it cannot write a static command's record, which is then a gap" {
    build_static pages
    run -0 bash -c 'ulimit -f 1; exec pretally run -q -- ./pages 100'
    assert_contains "$output" "cannot write $PWD/pretally.out/pages."
    assert_contains "$output" "File too large"
    run pretally report --strict
    assert_between "$status" 1 2
}

@test "a static command that execs a dynamic one is counted once" {
    build_static host_habits
    pretally run -q -- ./host_habits refuses_counters "$PROGRAMS/pages" 2000
    assert_equal "$(report_value "[.processes.total, (.total | $FAULTS / 1000 | floor)]" --strict)" '[1,3]'
}

@test "run counts a script whose interpreter is static" {
    build_static pages
    echo "#!$PWD/pages 2000" >script
    chmod +x script
    pretally run -q -- ./script
    assert_between "$(event_total page-faults --strict)" 2000 2200
}
