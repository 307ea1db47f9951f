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

@test "a compressed file is named as such, and can be piped in" {
    process_lines 1 cc 7 | gzip >in.jsonl.gz
    run -2 pretally report in.jsonl.gz
    assert_contains "$output" "in.jsonl.gz is compressed; unpack it, or pipe it in"
    assert_equal "$(zcat in.jsonl.gz | pretally merge -o - - | event_total page-faults -)" 7
}

@test "an archive, and records that jq has reshaped, are named with a remedy that works" {
    process_lines 1 cc 7 >in.jsonl
    tar -cf tar in.jsonl
    "$PYTHON" -m zipfile -c zip in.jsonl
    jq . in.jsonl >pretty-printed
    jq -s . in.jsonl >array
    for file in tar zip pretty-printed array; do
        run -2 pretally report $file
        assert_contains "${output#*"$file is"}" $file
        remedy=$(grep -oP 'pipe it in: \K.*(?= \| pretally report -)' <<<"$output")
        assert_equal "$(sh -c "${remedy/FILE/$file}" | event_total page-faults -)" 7
    done
}

@test "bad lines are named in their order" {
    { process_lines 1 cc 1 && seq 9; } >in.jsonl
    assert_equal "$(pretally report in.jsonl | grep -oE 'line [0-9]+' | cut -c6- | xargs)" "$(seq -s ' ' 3 11)"
}
