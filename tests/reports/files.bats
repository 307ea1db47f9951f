#!/usr/bin/env bats
# What report and merge read from and write to.
# shellcheck source=../lib/records.bash
source "$BATS_TEST_DIRNAME/../lib/records.bash"

@test "an output never replaces records, except that a merged file is merged anew" {
    pretally run -q -- true
    pretally merge -o all.jsonl pretally.out
    cp -r pretally.out before
    for file in pretally.out/{run,true}.*; do
        run -2 pretally merge -o "$file" pretally.out
        assert_contains "$output" "$file holds records, and would be replaced"
        run -2 pretally report -o "$file" pretally.out
    done
    diff -r before pretally.out
    run -2 pretally report --format html -o all.jsonl
    process_lines 1 more 1 >more.jsonl
    pretally merge -o all.jsonl all.jsonl more.jsonl
    assert_equal "$(report_value .processes.total all.jsonl)" 2
}

@test "a private file stays private when it is replaced" {
    process_lines 1 cc 1 >in.jsonl
    umask 022
    install -m 600 /dev/null page.html
    pretally report -o page.html in.jsonl
    assert_equal "$(stat -c %a page.html)" 600
    assert_contains "$(head -1 page.html)" DOCTYPE
}

@test "a compressed file is named as such, and can be piped in" {
    process_lines 1 cc 7 | gzip >in.jsonl.gz
    run -2 pretally report in.jsonl.gz
    assert_contains "$output" "in.jsonl.gz is compressed; unpack it, or pipe it in"
    assert_equal "$(zcat in.jsonl.gz | pretally merge -o - - | event_total page-faults -)" 7
}

@test "bad lines are named in their order" {
    { process_lines 1 cc 1 && seq 9; } >in.jsonl
    assert_equal "$(pretally report in.jsonl | grep -oE 'line [0-9]+' | cut -c6- | xargs)" "$(seq -s ' ' 3 11)"
}
