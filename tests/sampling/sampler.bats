#!/usr/bin/env bats
# What the shim samples, what it loses, and what it leaves alone.
# shellcheck source=../lib/sampling.bash
source "$BATS_TEST_DIRNAME/../lib/sampling.bash"

total_samples() {
    report_value .total.samples --by symbol "$@"
}

@test "75% and 25% are reported so, by symbol and by line, under bare LD_PRELOAD" {
    depends_on_noise
    sampled_bare "$PROGRAMS/hot" first=450 second=150
    assert_between "$(percent symbol first)" 70 80
    assert_between "$(percent symbol second)" 20 30
    assert_between "$(percent line "$(line_with "the first line" hot.c)")" 70 80
    assert_between "$(percent line "$(line_with "the second line" hot.c)")" 20 30
}

@test "the default is cycles, or cpu-clock where cycles cannot be counted" {
    pretally run -q --sample -e cycles -- "$PROGRAMS/hot" first=100
    local expected=cycles
    [[ $(event_total cycles) != null ]] || expected="cpu-clock"
    assert_equal "$(report_value '.rows[0].key | .symbol + " " + (.event | rtrimstr(":u"))' --by symbol)" \
        "first $expected"
}

@test "the rate is a setting, and the weights add up to the CPU time at any rate" {
    for rate in 250 2000; do
        sampled_bare PRETALLY_DIR=$rate PRETALLY_SAMPLE_RATE=$rate "$PROGRAMS/hot" first=400
        assert_between "$(total_samples $rate)" $((rate * 3 / 10)) $((rate * 6 / 10))
        assert_between "$(report_value .total.weight --by symbol $rate)" 300000000 600000000
    done
}

@test "another event finds another function" {
    pretally run -q --sample=page-faults:u -- "$PROGRAMS/hot" first=100 pages=30000
    assert_equal "$(report_value '.rows[0].key | .symbol + " " + .event' --by symbol)" \
        "fault_in page-faults:u"
}

@test "every thread is sampled, under its own name" {
    sampled_bare "$PROGRAMS/hot" threads=60 first=60
    assert_equal "$(hot thread,symbol)" \
        "hot first | worker in_thread | worker in_thread | worker in_thread"
}

@test "the child of a fork and the program after an exec each have their own samples" {
    sampled_bare "$PROGRAMS/hot" first=60 fork second=60 exec first=60
    assert_equal "$(report_value '[.rows[] | select(.samples > 20)] | group_by(.key.pid) |
        map(map(.key.symbol) | sort) | sort' --by process,symbol)" '[["first"],["first","second"]]'
}

@test "a library is known after dlclose, when another has taken its address" {
    cp "$PROGRAMS/libhot.so" one.so
    objcopy --redefine-sym in_library=renamed "$PROGRAMS/libhot.so" two.so
    sampled_bare "$PROGRAMS/hot" library=./one.so library=./two.so
    assert_equal "$(record_value 'map(select(.path // "" | test("/(one|two).so$")).address) |
        [length, (unique | length)]')" "[2,1]"
    assert_equal "$(report_value '[.rows[:2][].key | .module + " " + .symbol] | sort' --by symbol)" \
        '["one.so in_library","two.so renamed"]'
}

@test "symbols combine with tests, within one process and between processes" {
    sampled_bare PRETALLY_TEST=a "$PROGRAMS/hot" first=60 test=b second=60
    sampled_bare PRETALLY_TEST=c "$PROGRAMS/hot" first=60
    assert_equal "$(hot test,symbol)" "a first | b second | c first"
    assert_equal "$(hot symbol,test)" "first a | first c | second b"
}

@test "samples know their CPU and its place in the machine, without any split" {
    local cpu
    cpu=$(last_cpu)
    taskset -c "$cpu" env LD_PRELOAD="$SHIM" PRETALLY_SAMPLE=cpu-clock:u "$PROGRAMS/hot" first=60
    assert_equal "$(report_value '[.rows[].key.cpu | tostring | ltrimstr("CPU")] | unique' --by cpu,symbol)" "[\"$cpu\"]"
    assert_equal "$(report_value '[.rows[].key.socket != null] | unique' --by socket,symbol)" "[true]"
}

@test "an ordinary user can sample" {
    local folder as_user=()
    ((EUID != 0)) || as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
    folder=$(mktemp -d /tmp/pretally-test.XXXXXX)
    cp "$SHIM" "$PROGRAMS/hot" "$folder"
    chmod -R a+rwX "$folder"
    "${as_user[@]}" env -C "$folder" LD_PRELOAD="$folder/libpretally.so" PRETALLY_SAMPLE=on ./hot threads=40
    pretally merge -o merged.jsonl "$folder/pretally.out"
    rm -r "$folder"
    assert_equal "$(report_value .rows[0].key.symbol --by symbol merged.jsonl)" in_thread
}

@test "time in the kernel is shown with the code that asked for it" {
    ((EUID == 0)) || skip "only root may sample the kernel"
    pretally run -q --sample=cpu-clock -- "$PROGRAMS/hot" pages=50000
    assert_contains "$(hot symbol)" "[kernel] from fault_in"
    assert_equal "$(record_value '[.[].addresses // [] | .[] | select(length > 14)]')" "[]"
}

@test "the host gets no signal" {
    strace -f -o trace -e trace=none -E LD_PRELOAD="$SHIM" -E PRETALLY_SAMPLE=cpu-clock:u \
        "$PROGRAMS/hot" first=300
    assert_equal "$(hot symbol)" first
    assert_lacks "$(<trace)" SIG
}

@test "a program that is killed keeps the samples that were written" {
    run -137 sampled_bare "$PROGRAMS/hot" first=700 kill
    assert_equal "$(hot symbol)" first
    assert_equal "$(report_value .processes.incomplete --by symbol)" 1
}

@test "lost samples are counted and shown" {
    (($(uname -r | cut -d. -f1) >= 6)) || skip "before Linux 6.0, only a later sample tells of a loss"
    # Without our thread, nothing empties the buffers before the exit.
    strace -f --seccomp-bpf -o /dev/null -e trace=clone,clone3 -e inject=clone,clone3:error=EAGAIN \
        -E LD_PRELOAD="$SHIM" \
        -E PRETALLY_SAMPLE=cpu-clock:u -E PRETALLY_SAMPLE_RATE=10000 \
        taskset -c "$(last_cpu)" "$PROGRAMS/hot" first=800
    local lost
    lost=$(notes_of "lost samples" | cut -d' ' -f1)
    assert_between "$lost" 1000 12000
    assert_between $((lost + $(total_samples))) 6000 12000
    assert_contains "$(pretally report --by line)" "$lost samples were lost"
}

@test "a report says when threads were too short to be sampled" {
    sampled_bare PRETALLY_DIR=slow PRETALLY_SAMPLE_RATE=10 "$PROGRAMS/hot" threads=60 first=150
    assert_contains "$(notes_of "short threads" slow)" "of the CPU time"
    sampled_bare "$PROGRAMS/hot" threads=60 first=150
    assert_silent notes_of "short threads"
}

@test "memory does not grow with the samples, nor with the JIT's methods" {
    export PRETALLY_SAMPLE_RATE=10000 INTEL_JIT_PROFILER64=$BUILD/jit/libpretally-intel.so
    sampled_bare PRETALLY_DIR=short "$PROGRAMS/tiny_jit" intel threads=10 run=100
    sampled_bare PRETALLY_DIR=long "$PROGRAMS/tiny_jit" intel threads=10000 run=1500
    local peak=.total.usage.peak_rss_bytes
    assert_between "$(cat long/* | wc -c)" 5000000 100000000
    assert_between $(($(report_value $peak long) - $(report_value $peak short))) -600000 600000
}

@test "with sampling off there is no thread, buffer or line for it" {
    strace -f -o trace -E LD_PRELOAD="$SHIM" -E PRETALLY_EVENTS=page-faults:u "$PROGRAMS/hot"
    assert_equal "$(grep -c perf_event_open trace)" 1
    assert_equal "$(grep -cE 'clone|MAP_SHARED|/maps|sample_rate' trace)" 0
    run -2 pretally report --by symbol
    assert_contains "$output" "run --sample"
}

@test "an unknown event is refused before the command runs, and explained under bare LD_PRELOAD" {
    run -2 pretally run --sample=cpu-clok -- touch ran
    assert_contains "$output" "cpu-clock"
    [[ ! -e ran ]]
    run -0 preloaded PRETALLY_SAMPLE=cpu-clok "$PROGRAMS/pages" 1000
    assert_contains "$output" "cannot sample on"
    assert_between "$(event_total page-faults)" 1000 1100
    run -2 pretally report --by line
    assert_contains "$output" "cpu-clok"
}

@test "where the kernel refuses, the program runs on, and run says why" {
    run -0 strace -f -o /dev/null -e inject=perf_event_open:error=ENOENT \
        pretally run -q --sample=cycles -- echo ran
    assert_contains "$output" ran
    assert_contains "$output" "no samples on cycles"
}

@test "a damaged line of samples is left out and counted, and a key that is new to us is skipped" {
    sampled_bare "$PROGRAMS/hot" first=150
    local all
    all=$(total_samples)
    jq -c '{later: {cpu: 9, tids: ["x"]}} + . + {more: [1.5]}' pretally.out/* >newer.jsonl
    assert_equal "$(total_samples newer.jsonl)" "$all"
    for damage in '.tids |= .[1:]' '.addresses[0] = "xyz"' '.periods[0] = -1'; do
        jq -cs "(map(.type) | index(\"samples\")) as \$at | .[\$at] |= ($damage) | .[]" \
            pretally.out/* >damaged.jsonl
        assert_between "$(total_samples damaged.jsonl)" 1 $((all - 1))
        assert_equal "$(notes_of damage damaged.jsonl)" "1 line of samples cannot be read"
    done
}

@test "a report says which programs were not sampled" {
    sampled_bare "$PROGRAMS/hot" first=40
    preloaded "$PROGRAMS/hot" second=40
    assert_equal "$(notes_of "not sampled")" "1 program was not sampled: sampling was off"
}
