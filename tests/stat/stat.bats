#!/usr/bin/env bats
# `pretally stat` on the real kernel.
# shellcheck source=../lib/stat.bash disable=SC2016
source "$BATS_TEST_DIRNAME/../lib/stat.bash"

EVENTS=task-clock,page-faults,software/config=2,config1=0/,r1ffffffff
CPU_MODES=(cpu core cache cluster die socket node)

flag_of() {
    case $1 in
    total) echo --append ;;
    cpu) echo -A ;;
    *) echo "--per-$1" ;;
    esac
}

# all_forms NAME ARGUMENT...: writes NAME.txt, NAME.csv, NAME.json and NAME.newer.
all_forms() {
    local form
    for form in txt:--append "csv:-x," json:-j newer:--json-spelling=newer; do
        pretally stat -e "$EVENTS" -o "$1.${form%%:*}" "${form#*:}" "${@:2}"
    done
}

@test "every mode passes the linter, and has all of the command's faults" {
    local mode sum
    for mode in total thread "${CPU_MODES[@]}"; do
        all_forms "$mode" "$(flag_of "$mode")" -- "$PROGRAMS/pages" 2000
        all_forms "repeat-$mode" -r 2 "$(flag_of "$mode")" -- "$PROGRAMS/pages" 2000
        all_forms "interval-$mode" -I 5 "$(flag_of "$mode")" -- "$PROGRAMS/pages" 2000
    done
    # Each repeat has threads of its own, so those rows are no means.
    perf_lint repeat-thread.*
    rm repeat-thread.*
    local sums
    sums=$(perf_value "$FAULT_LINES | map($VALUE) | add" ./*.*)
    assert_equal "$(wc -l <<<"$sums")" 104
    for sum in $sums; do
        assert_between "$sum" 1999 2200
    done
}

@test "every mode passes the linter with -a" {
    require_whole_system
    local mode sum sums
    for mode in total thread "${CPU_MODES[@]}"; do
        all_forms "$mode" -a "$(flag_of "$mode")" -- "$PROGRAMS/pages" 2000
        all_forms "interval-$mode" -a -I 20 "$(flag_of "$mode")" -- "$PROGRAMS/pages" 2000
    done
    sums=$(perf_value "$FAULT_LINES | map($VALUE) | add" ./*.*)
    assert_equal "$(wc -l <<<"$sums")" 72
    for sum in $sums; do
        assert_between "$sum" 2000 100000000
    done
    assert_contains "$(<total.txt)" "stats for 'system wide':"
    assert_contains "$(<thread.csv)" pages-
}

@test "-a counts a process that is no descendant, and only with -a" {
    require_whole_system
    mkfifo go ended
    local flag
    for flag in --append -a; do
        (read -r <go && "$PROGRAMS/pages" 20000 && echo >ended) 3>&- &
        pretally stat $flag -x, -e page-faults -o "total$flag.csv" -- sh -c 'echo >go; read x <ended'
    done
    assert_between "$(fault_sum total--append.csv)" 1 1000
    assert_between "$(fault_sum total-a.csv)" 20000 100000000
}

@test "-C counts the CPUs that it names, and they alone are in a socket's number" {
    require_whole_system
    local cpu
    cpu=$(awk -F '[\t,-]' '/^Cpus_allowed_list/ {print $NF}' /proc/self/status)
    pretally stat -C "$cpu" -A -j -e page-faults -o cpu.json -- taskset -c "$cpu" "$PROGRAMS/pages" 3000
    assert_equal "$(perf_value "map([.cpu, .event, $VALUE >= 3000])" cpu.json)" \
        "[[\"$cpu\",\"page-faults [software]\",true]]"
    pretally stat -C "$cpu" --per-socket -e page-faults -o socket.txt -- true
    assert_equal "$(perf_value 'map(.["aggregate-number"])' socket.txt)" '["1"]'
    assert_contains "$(<socket.txt)" "stats for 'CPU(s) $cpu':"
}

@test "without -a, each CPU has the command's own faults, and an unused one has 0" {
    (($(nproc) > 1)) || skip "it takes two CPUs"
    pretally stat --no-merge -x, -e page-faults -o cpu.csv -- "$PROGRAMS/threaded" hop
    assert_equal "$(perf_value "map($VALUE / 1000 | floor | select(. > 0))" cpu.csv)" "[1,3]"
    assert_equal "$(perf_value 'map(.["pcnt-running"]) | unique' cpu.csv)" '["100.00"]'
    taskset -c "$(awk -F '[\t,-]' '/^Cpus_allowed_list/ {print $2}' /proc/self/status)" \
        pretally stat -A -x, -e page-faults -o cpu.csv -- true
    assert_equal "$(perf_value 'map(select(.["counter-value"] == "0")) | length' cpu.csv)" \
        $(($(getconf _NPROCESSORS_ONLN) - 1))
}

@test "--per-thread has ended threads, and leaves no file behind" {
    mkdir tmp
    TMPDIR=tmp PRETALLY_EXCLUDE=threaded pretally stat --per-thread -x, -e page-faults -o thread.csv -- \
        "$PROGRAMS/threaded" named
    assert_equal "$(perf_value "map(select($VALUE > 500) | (.thread | sub(\"-[0-9]+\"; \"\"))
        + (($VALUE + 10) / 1000 | floor | tostring)) | sort | join(\" \")" thread.csv)" \
        "ended2 live3 threaded1"
    assert_equal "$(perf_value 'map(.thread | split("-") | last | tonumber | select(. > 0))
        | . == sort' thread.csv)" true
    TMPDIR=tmp run -143 pretally stat --per-thread -- sh -c 'kill $$'
    assert_equal "$(find . -mindepth 1 | sort | xargs)" "./thread.csv ./tmp"
}

@test "descendants count, with no preload, even when they are killed outright" {
    pretally stat -x, -e page-faults -o total.csv -- sh -c \
        'env -i "$0" 2000; sh -c "\"$0\" 3000; kill -9 \$\$"; test -z "$LD_PRELOAD"' "$PROGRAMS/pages"
    assert_between "$(fault_sum total.csv)" 5000 5800
}

@test "the rate of a late interval is over the time that really passed" {
    pretally stat -I 50 -x, -e task-clock -o late.csv -- \
        sh -c 'kill -STOP $PPID; "$0" first=300; kill -CONT $PPID' "$PROGRAMS/hot"
    assert_between "$(awk -F, '$2 + 0 > 250 {print int($7 * 100)}' late.csv)" 1 110
}

@test "-I prints while the command runs" {
    timeout 60 pretally stat -I 10 -e task-clock -o interval.txt -- \
        sh -c 'until [ "$(grep -c "time.*counts" interval.txt)" -ge 2 ]; do sleep 0.05; done'
    assert_equal "$(perf_value 'map(.interval | tonumber) | [length > 26, . == unique]' \
        interval.txt)" "[true,true]"
}

@test "-r gives the mean and its standard error, and the first failure's status" {
    run -3 pretally stat -r 3 --json -e page-faults -o repeat.json -- sh -c \
        'echo >>runs; n=$(wc -l <runs); "$0" ${n}0000; exit $((n == 2 ? 3 : 0))' "$PROGRAMS/pages"
    assert_between "$(fault_sum repeat.json)" 20000 20800
    assert_equal "$(perf_value '.[0].variance | tonumber | . > 27 and . < 29' repeat.json)" true
}

@test "it ends as the command did, and keeps off its stdout, descriptors and limits" {
    run -7 --separate-stderr pretally stat -x, -e page-faults -- sh -c 'echo out; exit 7'
    assert_equal "$output" out
    # shellcheck disable=SC2154
    echo "$stderr" >total.csv
    perf_lint total.csv
    run -137 pretally stat -- sh -c 'kill -9 $$'
    assert_contains "$output" "seconds time elapsed"
    run -127 pretally stat -- no-such-command
    local look='ulimit -n; ls /proc/$$/fd; grep -E "^Sig(Ign|Blk)" /proc/self/status'
    ulimit -Sn 200
    assert_equal "$(pretally stat -A -r 2 -o out -- sh -c "$look")" "$(sh -c "$look" && sh -c "$look")"
}

@test "a closed or full output does not change the status" {
    run -5 "$PYTHON" -c 'import os, subprocess, sys
reader, writer = os.pipe()
os.close(reader)
sys.exit(subprocess.call(["pretally", "stat", "sh", "-c", "exit 5"], stderr=writer))'
    run -0 pretally stat -j -o /dev/full -- true
    assert_contains "$output" "cannot write the counts to /dev/full"
}

@test "-o replaces a file and --append adds to it, under perf's comment" {
    echo old >total.csv
    pretally stat -x '\t' -e page-faults -o total.csv -- true
    pretally stat -x '\t' -e page-faults -e task-clock -o total.csv --append -- true
    assert_equal "$(perf_value length --separator $'\t' total.csv)" 3
    assert_equal "$(grep -c '^# started on ' total.csv)" 2
}

@test "the events are perf's, unless the settings name others" {
    pretally stat -x, -- true 2>total.csv
    assert_equal "$(perf_value 'map(.event | rtrimstr(":u") | select(test("^$|^stalled") | not))
        | join(" ")' total.csv)" \
        "task-clock context-switches cpu-migrations page-faults cycles instructions branches branch-misses"
    PRETALLY_EVENTS=faults PRETALLY_SPLIT=cpu PRETALLY_INTERVAL=1 pretally stat -x, -- true 2>total.csv
    assert_equal "$(perf_value 'map(.event | rtrimstr(":u"))' total.csv)" '["faults"]'
}

@test "the events keep their order, with repeats and perf's times among them" {
    all_forms total -e duration_time,page-faults,user_time,system_time -- sleep 0.1
    local form
    for form in txt csv json newer; do
        assert_equal "$(perf_value '.[4:] | map(.unit + " " + (.event | rtrimstr(":u"))) | join(",")' \
            "total.$form")" "ns duration_time, page-faults,ns user_time,ns system_time"
        assert_equal "$(perf_value "map($VALUE) | [.[4] >= 1e8, .[5] == .[1], .[6] + .[7] > 0]" \
            "total.$form")" "[true,true,true]"
    done
    pretally stat -A -x, -e duration_time -o cpu.csv -- true
    assert_equal "$(perf_value 'map(.event)' cpu.csv)" '["duration_time"]'
    pretally stat -I 20 -x, -e duration_time -o interval.csv -- sleep 0.05
    assert_equal "$(perf_value "(map($VALUE) | add) - (last.interval | tonumber) * 1e9 | fabs < 1" \
        interval.csv)" true
}

@test "-A names the PMU as perf does: not for its own list, nor where the event says it" {
    pretally stat -A -x, -e faults,cycles,software/config=2,name=own/ -- true 2>cpu.csv
    assert_equal "$(perf_value 'map(.event | sub(":u"; "")) | unique' cpu.csv)" \
        '["cycles","faults [software]","own"]'
    pretally stat -A -x, -- true 2>cpu.csv
    assert_lacks "$(<cpu.csv)" '['
}

@test "perf's other flags are refused by name, with what to do instead, before anything runs" {
    local flag
    for flag in -{b,G,g,M,S,T} --{bpf-attr-map,bpf-counters,filter,for-each-cgroup,interval-clear} \
        --{iostat,metric-no-group,metric-no-merge,metric-no-threshold,metric-only,no-csv-summary} \
        --{no-scale,percore-show-thread,pfm-events,quiet,record-tpebs,smi-cost,summary,table} \
        --{td-level,topdown}; do
        run -2 pretally stat "$flag" touch ran
        assert_contains "${lines[0]}" "$flag"
        assert_contains "${lines[0]}" "is not supported"
        assert_between "${#lines[1]}" 20 200
        assert_lacks "$output" "leave it out"
    done
    run -2 pretally stat --cgroup=web touch ran
    assert_contains "$output" "cgroup.procs"
    run -2 pretally stat record touch ran
    assert_contains "$output" '`perf stat record` is not supported'
    [[ ! -e ran ]]
}

@test "mistakes are explained before anything runs or is replaced" {
    local flags message
    echo kept >out
    while IFS='|' read -r flags message; do
        # shellcheck disable=SC2086
        run -2 pretally stat -o out $flags -- touch ran
        assert_contains "$output" "$message"
    done <<'END'
-x, -j|leave one out
-e page-fualts|page-faults
-r 0|from 1 to
-I soon|not a whole number
-C 0,x|not a list of CPUs
-C 0-99999999999|is not online
-C 0 --per-thread|never both
--per-cache=L7|no cache level
--json-spelling 7|neither 6.12 nor newer
-o missing/out|cannot write to missing/out
-p 1,x|not a list of ids
-t 0|not a list of ids
-p 2147483647|no process with the id 2147483647
-t 2147483647|no thread with the id 2147483647
--log-fd 1|leave one out
-x, -B|leave one out
-D -2|neither -1 nor
--timeout 1s|not a whole number
--interval-count 2|add -I MS
--all-user --all-kernel|exclude each other
--cputype none|no cores of type 'none'
--control 5|neither fd:
--control fd:|neither fd:
--control fd:x|not a descriptor's number
--control fd:77|descriptor 77 is not open for reading
--control fifo:out|is not a FIFO
--per-thread -D 5|--per-thread -p PID
--per-thread -i|--per-thread -p PID
END
    assert_equal "$(<out)" kept
    run -2 prlimit --nofile=8:8 pretally stat -A -e cs,faults,task-clock,cpu-clock,minor-faults \
        -- touch ran 3>&- 4>&-
    assert_contains "$output" "ulimit"
    [[ ! -e ran ]]
}

@test "each -d adds perf's next level of cache events" {
    local flag names=()
    for flag in -d -dd -ddd -dddd; do
        pretally stat $flag -x, -e faults -- true 2>total.csv
        names+=("$(perf_value 'map(.event | rtrimstr(":u")) | join(" ")' total.csv)")
    done
    assert_equal "${names[0]}" "faults L1-dcache-loads L1-dcache-load-misses LLC-loads LLC-load-misses"
    assert_equal "${names[1]}" "${names[0]} L1-icache-loads L1-icache-load-misses dTLB-loads \
dTLB-load-misses iTLB-loads iTLB-load-misses"
    assert_equal "${names[2]}" "${names[1]} L1-dcache-prefetches L1-dcache-prefetch-misses"
    assert_equal "${names[3]}" "${names[2]}"
}

@test "--log-fd writes the counts to that descriptor, in turn with the command's own output" {
    (echo before && pretally stat '-x;' -e faults --log-fd 1 echo during && echo after) >out 2>said
    assert_equal "$(sed 's/^[0-9]*;;faults.*/counts/' out | xargs)" "before during counts after"
    assert_silent cat said
    pretally stat -j -e page-faults --log-fd 9 -- "$PROGRAMS/pages" 2000 9>&1 | cat >total.json
    assert_between "$(fault_sum total.json)" 2000 2200
    run -2 pretally stat --log-fd 9 -- touch ran 9<out
    assert_contains "$output" "descriptor 9 is not open for writing"
    [[ ! -e ran ]]
}

@test "-n gives only the times" {
    run -0 pretally stat -n -d -- true
    assert_equal "$(tr -d '0-9.' <<<"$output" | xargs)" \
        "Performance counter stats for true: seconds time elapsed seconds user seconds sys"
}

@test "-v gives each run's counts, and why an event has none" {
    run -0 pretally stat -v -r 2 -e page-faults,r1ffffffff,software/config=999/ -- "$PROGRAMS/pages" 2000
    assert_equal "$(grep -cE '^page-faults(:u)?: 2[01][0-9]{2} [0-9]+ [0-9]+$' <<<"$output")" 2
    assert_contains "$output" "executing run #2"
    assert_contains "$(grep '^pretally: ' <<<"$output")" software/config=999/
}

@test "--all-user and --all-kernel divide the faults between them, whatever the modifiers" {
    require_kernel_counts
    local level
    for level in user kernel; do
        pretally stat "--all-$level" -x, -e page-faults,faults:u,faults:k -o "total-$level.csv" -- \
            "$PROGRAMS/pages" 5000
        pretally stat "--all-$level" --per-thread -x, -e page-faults -o "thread-$level.csv" -- \
            "$PROGRAMS/pages" 5000
    done
    assert_equal "$(perf_value "map($VALUE / 1000 | floor)" total-user.csv)" '[5,5,5]'
    assert_equal "$(perf_value "map($VALUE < 100)" total-kernel.csv)" '[true,true,true]'
    assert_between "$(fault_sum thread-user.csv)" 5000 5200
    assert_between "$(fault_sum thread-kernel.csv)" 0 99
}

@test "the text groups digits as the locale does, unless the last word is --no-big-num" {
    localedef -i de_DE -f ISO-8859-1 ./de_DE || not_installed locales
    local flags expected
    while IFS='|' read -r flags expected; do
        # shellcheck disable=SC2086
        run -0 env LOCPATH="$PWD" LC_ALL=de_DE pretally stat $flags -e page-faults -- "$PROGRAMS/pages" 20000
        assert_equal "$(grep -oE '20\.?[0-9]{3}[ ,]+page-faults' <<<"$output" | sed -E 's/[0-9]{3}[ ,].*//')" "$expected"
    done <<'END'
|20.
--no-big-num|20
--no-big-num -B|20.
-x,|20
END
}

@test "--inherit undoes -i, and an unknown flag's opposite is never suggested" {
    pretally stat -x, -o total.csv -e page-faults -i --inherit -- sh -c "$PROGRAMS/pages 3000; :"
    assert_between "$(fault_sum total.csv)" 3000 3800
    run -2 pretally stat --no-append true
    assert_equal "$output" "pretally: unknown option --no-append; to get that, leave out --append"
}
