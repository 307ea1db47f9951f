#!/usr/bin/env bats
# Whom `pretally stat` counts, and when. FIFOs put the steps in order, so no test depends on speed.
# shellcheck source=../lib/stat.bash disable=SC2016
source "$BATS_TEST_DIRNAME/../lib/stat.bash"

setup() {
    common_setup
    mkfifo cue answer control ack
    exec 7<>cue 8<>answer 5<>control 6<>ack
}

teardown() {
    [[ -z ${subject-}${counter-} ]] || kill ${subject:+"$subject"} ${counter:+"$counter"} 2>/dev/null || true
}

# Sets `subject` to a running process, and `second_thread`. WORK then has it take 6,000 faults.
start_subject() {
    "$PROGRAMS/threaded" on_cue <&7 >&8 3>&- &
    subject=$!
    read -rt 60 second_thread <&8
}
WORK='echo >&7; read x <&8'

# order WORDS: returns when stat has carried it out.
order() {
    echo "$1" >&5
    read -rt 60 -d '' <&6
    assert_equal "$REPLY" $'ack\n'
}

# start_counter ARGUMENT...: sets `counter`, and returns when it counts.
start_counter() {
    "$BUILD/pretally" stat --control fifo:control,ack -e page-faults "$@" 3>&- &
    counter=$!
    order ping
}

# A shell starts its background jobs with SIGINT ignored, as scripts that use perf this way do.
interrupt_counter() {
    local status=0
    kill -INT "$counter"
    wait "$counter" || status=$?
    counter=
    assert_equal "$status" 130
}

# thousands FILE: each line's faults, in thousands.
thousands() {
    perf_value "map(($VALUE + 10) / 1000 | floor)" "$1"
}

@test "-p counts a running process with its old and new threads, and not the command" {
    start_subject
    pretally stat -p "$subject," -e page-faults -o total.txt -- sh -c "\"\$0\" 9000; $WORK" "$PROGRAMS/pages"
    assert_between "$(fault_sum total.txt)" 6000 6100
    assert_contains "$(<total.txt)" "stats for process id '$subject,':"
}

@test "-t counts one thread of a running process" {
    start_subject
    pretally stat -t "$second_thread" -e page-faults -o total.txt -- sh -c "$WORK"
    assert_between "$(fault_sum total.txt)" 3000 3050
    assert_contains "$(<total.txt)" "stats for thread id '$second_thread':"
}

@test "--per-thread -p gives a new thread's counts to the one that started it, unless -i" {
    local flag
    for flag in --scale -i; do
        start_subject
        pretally stat $flag --per-thread -p "$subject" -x, -e page-faults -o "thread-$flag.csv" -- sh -c "$WORK"
        echo >&7
        wait "$subject"
    done
    local rows="map((.thread | sub(\"-[0-9]+\"; \"\")) + (($VALUE + 10) / 1000 | floor | tostring)) | sort"
    assert_equal "$(perf_value "$rows" thread---scale.csv)" '["cued3","threaded3"]'
    assert_equal "$(perf_value "$rows" thread--i.csv)" '["cued3","threaded1"]'
}

@test "-i leaves out a command's children" {
    pretally stat -i -x, -e page-faults -o total.csv -- sh -c '"$0" 5000; exec "$0" 2000' "$PROGRAMS/pages"
    assert_between "$(fault_sum total.csv)" 2000 2500
}

@test "without a command, -p counts until SIGINT, and leaves the process running" {
    start_subject
    start_counter -p "$subject" -j -o total.json
    eval "$WORK"
    interrupt_counter
    assert_between "$(fault_sum total.json)" 6000 6100
    kill -0 "$subject"
}

@test "without a command, -p counts until the process ends" {
    start_subject
    start_counter -p "$subject" -x, -o total.csv
    printf '\n\n' >&7
    wait "$counter"
    assert_between "$(fault_sum total.csv)" 6000 6100
}

@test "without a command or -p, the whole system is counted until SIGINT" {
    require_whole_system
    start_counter -o total.txt
    "$PROGRAMS/pages" 5000
    interrupt_counter
    assert_between "$(fault_sum total.txt)" 5000 100000000
    assert_contains "$(<total.txt)" "stats for 'system wide':"
}

@test "--timeout ends the command with SIGTERM, or the counting where there is none" {
    timeout 60 pretally stat --timeout 100 -x, -e duration_time -o total.csv -- sleep 100
    assert_between "$(perf_value ".[0] | $VALUE" total.csv)" 100000000 60000000000
    start_subject
    timeout 60 pretally stat --timeout 100 -p "$subject" -x, -e duration_time -o total.csv
    assert_between "$(perf_value ".[0] | $VALUE" total.csv)" 100000000 60000000000
    kill -0 "$subject"
}

@test "--interval-count prints so many intervals, and lets a command run to its end" {
    start_subject
    timeout 60 pretally stat -I 10 --interval-count 3 -p "$subject" -x, -e page-faults -o interval.csv
    assert_equal "$(perf_value length interval.csv)" 3
    run -4 timeout 60 pretally stat -I 10 --interval-count 2 -j -e page-faults -o interval.json -- \
        sh -c 'until [ "$(wc -l <interval.json)" -ge 2 ]; do sleep 0.02; done; sleep 0.1; exit 4'
    assert_equal "$(perf_value length interval.json)" 2
}

@test "-D counts only what comes after the delay, and says when that was nothing" {
    timeout 60 pretally stat -D 50 -x, -e page-faults -o total.csv -- sh -c \
        'until grep -q "Events enabled" said; do sleep 0.05; done; "$0" 20000' "$PROGRAMS/pages" 2>said
    assert_between "$(fault_sum total.csv)" 20000 21000
    assert_equal "$(<said)" $'Events disabled\nEvents enabled'
    run -0 timeout 60 pretally stat -D 600000 -x, -e page-faults -o total.csv -- "$PROGRAMS/pages" 2000
    assert_contains "$output" "ended before the delay of 600000 ms"
    assert_equal "$(perf_value 'map(.["counter-value"])' total.csv)" '["<not counted>"]'
}

@test "--control with -D -1 counts between enable and disable, by FIFO or by descriptor" {
    local channel
    for channel in fifo:control,ack fd:5,6; do
        timeout 60 pretally stat -D -1 --control "$channel" -x, -e page-faults -o total.csv -- bash -c \
            'order() { echo "$1" >&5; read -d "" <&6; }
            "$0" 4000; order enable; "$0" 2000; order disable; "$0" 8000; order enable; "$0" 1000' \
            "$PROGRAMS/pages"
        assert_between "$(fault_sum total.csv)" 3000 3800
    done
}

@test "--control switches one event, lists the events, and explains a wrong order" {
    start_subject
    start_counter -p "$subject" -D -1 -e minor-faults -x, -o total.csv 2>said
    order "enable minor-faults"
    eval "$WORK"
    order evlist
    order "disable cycles"
    echo restart >&5
    order ping
    interrupt_counter
    assert_equal "$(thousands total.csv)" '[0,6]'
    assert_contains "$(sed 's/:u$//' said)" $'Event minor-faults enabled\npage-faults\nminor-faults'
    assert_contains "$(<said)" "'cycles' is not among the events"
    assert_contains "$(<said)" "'restart' is none of enable"
}

@test "--pre and --post run around each repeat, uncounted" {
    pretally stat -r 2 --pre "echo pre >>order; '$PROGRAMS/pages' 9000" \
        --post "echo post >>order; '$PROGRAMS/pages' 9000" -x, -e page-faults -o repeat.csv -- \
        sh -c 'echo run >>order; "$0" 2000' "$PROGRAMS/pages"
    assert_equal "$(xargs <order)" "pre run post pre run post"
    assert_between "$(fault_sum repeat.csv)" 2000 2500
}

@test "a --pre that fails stops the run, and a command that fails gets no --post" {
    run -3 pretally stat --pre 'exit 3' -- touch ran
    assert_contains "$output" "has failed, so nothing more is run: exit 3"
    assert_lacks "$output" "Performance counter"
    run -1 pretally stat --post 'touch ran' -- false
    [[ ! -e ran ]]
    run -5 pretally stat --post 'exit 5' -- true
    assert_contains "$output" "seconds time elapsed"
}
