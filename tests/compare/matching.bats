#!/usr/bin/env bats
# What is taken for a repeat, and for the same program.
# shellcheck disable=SC2016
source "$BATS_TEST_DIRNAME/../lib/compare.bash"

# assert_compared REPEATS BASE_FAULTS: of the first change, in whole thousands.
assert_compared() {
    assert_equal "$(json_value '"\(.repeats | [.base, .new]) \(.changes[0].base / 1000 | floor)"' \
        pretally compare --format json -e page-faults --threshold 20% base new)" "$1 $2"
}

@test "separate runs of one command are repeats, appended or merged" {
    local i
    for i in 1 2 3; do
        counted --append -o base -- "$PAGES" 2000
        counted -o "run$i" -- "$PAGES" 2000
    done
    pretally merge -o new run1 run2 run3
    assert_compared '[3,3]' 2
    assert_contains "$(pretally compare --threshold 100000% base new)" "cpu_ns 100000%"
}

@test "separate runs with repeats of their own add up to more repeats" {
    counted --append -r 2 -o base -- "$PAGES" 2000
    counted --append -r 3 -o base -- "$PAGES" 2000
    counted -r 2 -o new -- "$PAGES" 2000
    assert_compared '[5,2]' 2
}

@test "different commands are summed within each repeat" {
    local side
    for side in base base base new new; do
        counted --append -o $side -- "$PAGES" 2000
        counted --append -o $side -- "$PAGES" 3000
    done
    assert_compared '[3,2]' 5
}

@test "runs that do not divide into repeats stay a sum, on both sides" {
    local count
    for count in 1000 1000 2000 2000 3000 3000 3000; do
        counted --append -o base -- "$PAGES" $count
    done
    for count in 1000 1000 2000 2000 4500 4500; do
        counted --append -o new -- "$PAGES" $count
    done
    assert_compared '[1,1]' 15
}

# run_programs FOLDER NAME=PAGES...
run_programs() {
    local program script=
    for program in "${@:2}"; do
        cp "$PAGES" "${program%=*}"
        script+="./${program%=*} ${program#*=};"
    done
    counted -o "$1" -- sh -c "$script :"
}

@test "a program whose build hash changed is the same program, and is judged" {
    run_programs base lib-0123456789abcdef=1000
    run_programs new lib-fedcba9876543210=1000
    assert_notable 0 none --threshold 20%
    run_programs new lib-fedcba9876543210=2000
    assert_notable 1 "lib-* page-faults worse" --threshold 50%
}

@test "a program that is gone is missing, whatever hashes the others have" {
    run_programs base lib-0123456789abcdef=1000 lib-1111111111111111=1000 tool-2=1000
    run_programs new lib-0123456789abcdef=1000 tool-3=1000
    assert_notable 1 "lib-1111111111111111 page-faults missing, tool-2 page-faults missing, \
tool-3 page-faults new" --threshold 50%
}

@test "a baseline with the first release's intervals or samples may lack a few page faults" {
    local faults=page-faults=100,100,100 times=cpu_ms=1,1,1 rise
    START='.interval_ms = 100' write_run base "a $faults $times"
    for rise in 110:0:same 130:1:worse; do
        write_run today "a ${faults//100/${rise%%:*}} $times"
        jq -c '.usage.program_blocks_out = 0' today >new
        rise=${rise#*:}
        run "-${rise%:*}" pretally compare --format json -e page-faults base new
        assert_equal "$(json_value '.changes[0].verdict' echo "$output")" "${rise#*:}"
        assert_contains "$output" "until you record BASE again"
    done
    run -1 pretally compare "$DATA"/version-1/samples/{records,merged.jsonl}
    assert_contains "$output" "Nothing could be judged"
    assert_lacks "$output" "record BASE again"
    jq -c 'if .usage then .usage.program_blocks_out = 0 else . end' "$DATA"/version-1/samples/merged.jsonl >new
    run -1 pretally compare "$DATA"/version-1/samples/records new
    assert_contains "$output" "until you record BASE again"
}

@test "go test that took its results from its cache is a warning" {
    START='. + {exe: "go", args: ["go", "test", "./..."]}' write_run base "- page-faults=100"
    START='. + {id: "9", exe: "vet", origin: "sampled", events: []}' write_run child "- page-faults=killed"
    cat child >>base
    run -0 pretally compare base base
    assert_contains "${lines[0]}" "warning: go test ran no test"
    assert_contains "$output" "add -count=1"
    sed -i 's/"vet"/"demo.test"/' base
    run -0 pretally compare base base
    assert_lacks "$output" "ran no test"
}
