#!/usr/bin/env bats
# What run --simulate counts, and what it leaves alone.
# shellcheck disable=SC2016,SC2028
source "$BATS_TEST_DIRNAME/../lib/simulate.bash"

@test "a known loop reads exactly, and the same in any folder and environment" {
    export OTHER=brief
    simulate -o short -- "$LOOP" 1000000
    simulate -o long -- "$LOOP" 3000000
    assert_equal $(($(event_total instructions:sim long) - $(event_total instructions:sim short))) 2000000
    assert_between "$(event_total instructions:sim short)" 1000000 1010000
    OTHER=$(printf '%0777d' 0) simulate -o "a longer name, with %p" -- "$LOOP" 1000000
    assert_equal "$(event_total instructions:sim "a longer name, with %p")" "$(event_total instructions:sim short)"
}

@test "the stack's alignment, our variable's place and length and the hash seeds are the same in every run" {
    echo 'int main(int n) { printf("%lx %lx %zu %s %s\n", (long)&n % 4096, (long)getenv("PRETALLY_RUN") % 4096,
        strlen(getenv("PRETALLY_RUN")), getenv("PYTHONHASHSEED"), getenv("PERL_HASH_SEED")); }' |
        cc -w -std=gnu89 -include stdio.h -include stdlib.h -include string.h -o show -x c -
    unset PYTHONHASHSEED PERL_HASH_SEED
    local first
    first=$(simulate -- ./show || true)
    assert_contains "$first" " 0 0"
    assert_equal "$(PYTHONHASHSEED=7 OTHER=123 simulate -o elsewhere --label text -- ./show more || true)" \
        "${first% 0 0} 7 0"
    assert_equal "$(GODEBUG=own=1 simulate --exclude printenv -- printenv GODEBUG)" asyncpreemptoff=1,own=1
}

@test "a Python that searches its folder reads the same beside hidden records, and pytest's users are told" {
    mkdir project && cd project
    echo 'import os
for folder, folders, files in os.walk("."):
    folders[:] = [name for name in folders if name[0] != "."]
    print(folder, sorted(files))' >search.py
    simulate -o .pretally/base -- "$PYTHON" -BS search.py >/dev/null
    simulate -o .pretally/a-much-longer-name -- "$PYTHON" -BS search.py >/dev/null
    assert_equal "$(event_total instructions:sim .pretally/a-much-longer-name)" "$(event_total instructions:sim .pretally/base)"
    local in_pytest=("$PHASES" setenv 'PYTEST_CURRENT_TEST=a.py::one (call)')
    assert_silent simulate -o .pretally/third -- "${in_pytest[@]}"
    assert_silent simulate -o ../project-records -- "${in_pytest[@]}"
    run -0 simulate -o records -- "${in_pytest[@]}"
    assert_contains "$output" "as with -o .pretally/NAME"
}

@test "a fork starts from zero, an exec keeps what came before, and threads add up" {
    simulate -- sh -c "$LOOP 2000000 fork; $LOOP 3000000 exec; exec $LOOP 1000000 threads"
    assert_millions process "instructions=2 instructions=2 instructions=3 instructions=3 instructions=4 sh=0"
    assert_no_gap
    assert_equal "$(record_value 'map(select(.type == "start").id) | unique | length')" 4
    assert_silent find pretally.out -mindepth 1 ! -name '*.jsonl'
}

@test "each test and phase of one process has its own count, without the shim's instructions" {
    local steps=() step
    for step in 'warm (call)=1' 'one (setup)=1000' 'one (call)=2000' 'two (call)=2000' 'six (call)=2000' 'ten (call)=3000'; do
        steps+=(setenv "PYTEST_CURRENT_TEST=a.py::${step%=*}" pages "${step#*=}")
    done
    simulate -- "$PHASES" "${steps[@]}" setenv PYTEST_CURRENT_TEST= setenv PRETALLY_TEST=last pages 4000
    local by_test="[.rows[] | {(.key.test // \"\" | ltrimstr(\"a.py::\")): ($SIMULATED // .weight)}] | add"
    local touched="map(select(.key.symbol == \"touch\"))"
    step=$(report_value "$by_test | .ten - .six" --by test)
    assert_between "$step" 3000 10000
    assert_equal "$(report_value ".rows |= $touched | $by_test | [.one, .two, .ten, .last] | map(. / $step | round)" \
        --by test,symbol)" '[3,2,3,4]'
    assert_equal "$(report_value '[.rows[].key.module | values] | unique | map(select(test("phases|pretally")))' --by symbol)" \
        '["phases"]'
}

@test "static programs are counted at any depth, and what a stripped one loses is a gap" {
    build_static instructions
    strip -o stripped instructions
    simulate -- ./instructions 2000000 fork
    assert_millions process "instructions=2 instructions=2"
    simulate -- env -i PRETALLY_TEST=deep ./instructions 3000000 exec
    assert_millions test "deep=6 harness=0"
    assert_no_gap
    simulate -- ./stripped 2000000 fork
    assert_millions process "stripped=2 stripped=none"
    simulate -- ./stripped 2000000 exec
    assert_millions process "stripped=2 stripped=none"
}

@test "the output, input and status are the command's, and a killed process is a gap" {
    run -3 --separate-stderr simulate -- sh -c 'read -r word; echo "$word"; echo error >&2; { true >&3; } 2>&-
        echo $?; exit 3' <<<input 3>&-
    assert_equal "$output" $'input\n2'
    # shellcheck disable=SC2154
    assert_equal "$stderr" error
    run -137 simulate -- sh -c 'kill -9 $$'
    assert_millions exe "sh=none"
    echo 'int main() { printf("%d\n", getpid()); fflush(0); pause(); }' |
        cc -static -include stdio.h -include unistd.h -o waits -x c -
    simulate -- ./waits | xargs -n 1 kill -9 || true
    assert_millions exe "waits=none"
    run -143 simulate -- "$LOOP" 2000000 signal
    assert_millions exe "instructions=2"
}

@test "an abort in a signal handler on a higher stack is explained, even if the command succeeds" {
    echo 'void handle(int n) { getpid(); } int main() { char room[1 << 16];
        sigaltstack(&(stack_t){room, 0, sizeof room}, 0);
        sigaction(SIGCHLD, &(struct sigaction){.sa_handler = handle, .sa_flags = SA_ONSTACK}, 0);
        return raise(SIGCHLD); }' | cc -include signal.h -include unistd.h -o like_go -x c -
    run -0 simulate -- sh -c './like_go; echo "status $?"'
    [[ $output != "status 0" ]] || skip "this Valgrind follows such a handler"
    assert_contains "$output" "Callgrind aborted like_go: it cannot follow a signal handler on an alternate stack"
    assert_contains "$output" "--exclude like_go;"
    assert_millions exe "like_go=none sh=0"
}

@test "no time, fault or memory is shown, in the records or in a report" {
    run -0 pretally run --simulate -e cache,branch -- "$LOOP" 2000000
    assert_contains "$output" "simulated by Valgrind $(valgrind --version | cut -d- -f2-)"
    assert_equal "$(report_value '[.total.usage[]] | unique')" '[null]'
    assert_equal "$(record_value '[.[] | .wall_us, .usage.user_us, .usage.peak_rss_bytes] | unique')" '[null]'
    assert_between "$(event_total branches:sim)" 1000000 1002000
    assert_between "$(event_total branch-misses:sim)" 1 1000
    assert_between "$(event_total cache-misses:sim)" 1 "$(event_total cache-references:sim)"
    assert_between "$(event_total L1-dcache-load-misses:sim)" 1 "$(event_total L1-dcache-loads:sim)"
}

@test "the model's caches have fixed sizes" {
    echo 'char data[1 << 25]; int main(int n, char **v) { for (int pass = 0; pass < 3; pass++)
        for (int at = 0; at < atoi(v[1]) << 20; at += 64) ((volatile char *)data)[at]; return 0; }' |
        cc -O1 -include stdlib.h -o sweep -x c -
    simulate -o fits -e cache-misses -- ./sweep 7
    simulate -o spills -e cache-misses -- ./sweep 9
    assert_between "$(event_total cache-misses:sim fits)" $((7 << 14)) $(((7 << 14) + 1000))
    assert_between "$(event_total cache-misses:sim spills)" $((27 << 14)) $(((27 << 14) + 1000))
}

@test "with a filter, the other programs run natively, however they start those that match" {
    build_static instructions
    mv instructions static
    printf '#!/bin/sh -e\n[ "$*" = "one two" ]\n! grep -q callgrind /proc/self/maps\n' >script
    chmod +x script
    PATH=$PWD:$PATH simulate --include 'static,instructions,script,sh' -- "$PYTHON" -S -c "if True:
        import os
        assert 'callgrind' not in open('/proc/self/maps').read()
        assert os.waitpid(os.posix_spawnp('static', ['static', '1000000'], {}), 0)[1] == 0
        assert os.system('exit 3') == 3 << 8
        assert os.spawnl(os.P_WAIT, './script', 'script', 'one', 'two') == 0
        assert os.spawnl(os.P_WAIT, './missing/static', 'static') == 127
        os.execv('$LOOP', ['loop', '2000000'])"
    assert_millions exe "instructions=2 script=0 sh=0 static=1"
    assert_no_gap
    simulate -o none --include other -- true
    assert_silent find none -empty
}

@test "a process that outlives the command goes on unharmed, and is a gap" {
    mkfifo ready go over
    run -0 simulate -- sh -c '(echo >ready; read -r _ <go; exec echo alive >over) >&- 2>&- 3>&- & read -r _ <ready'
    assert_contains "$output" "still running"
    echo >go
    assert_equal "$(timeout 60 cat over)" alive
    assert_equal "$(report_value .total.processes.incomplete)" 1
}

@test "what cannot be simulated is refused before anything starts, with a remedy" {
    run -2 env PATH=/nowhere "$BUILD/pretally" run --simulate -- /bin/true
    assert_contains "$output" "install the package valgrind"
    run -2 simulate -e cycles -- true
    assert_contains "$output" "cannot simulate cycles"
    run -2 simulate --split thread -- true
    assert_contains "$output" "leave out --split"
    run -2 simulate -I 10 -- true
    assert_contains "$output" "leave out -I"
    run -2 pretally run -e instructions:sim -- true
    assert_contains "$output" "use run --simulate"
    [[ ! -e pretally.out ]]
}

@test "without a PMU, run's summary and doctor point to versus and --simulate" {
    run -0 pretally run -- true
    [[ $(report_value '.total.events.instructions.status') == "not supported" ]] || skip "this machine has a PMU"
    assert_contains "$output" '`pretally versus` or `pretally run --simulate`'
    run pretally doctor
    assert_contains "$output" '`pretally versus` or `pretally run --simulate`'
}
