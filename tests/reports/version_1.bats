#!/usr/bin/env bats
# Stored records give the reports that they gave when they were written.
# shellcheck source=../lib/records.bash
source "$BATS_TEST_DIRNAME/../lib/records.bash"

STORED=$DATA/version-1

# differences EXPECTED: where the report on stdin departs from it. Objects may gain keys, and there
# may be more notes, as long as they are no gaps.
differences() {
    jq -nc --slurpfile stored "$1" '
        def brief: .notes |= map(select(.gap).kind);
        def outline: if type == "object" then type elif type == "array" then length else . end;
        (input | brief) as $now | $stored[0] | brief | paths as $path | getpath($path) as $was
        | ($now | try getpath($path) catch null) as $is
        | select(($was | outline) != ($is | outline)) | {$path, $was, $is}'
}

# assert_reports JOB PATH
assert_reports() {
    local expected keys
    for expected in "$1"/by-*.json; do
        keys=${expected##*/by-}
        pretally report --format json --by "${keys%.json}" "$2" >report.json
        assert_silent differences "$expected" <report.json
    done
}

@test "process files of version 1 give the same reports" {
    for job in "$STORED"/*/; do
        assert_reports "$job" "$job/records"
    done
}

@test "merged files of version 1 give the same reports" {
    for job in "$STORED"/*/; do
        assert_reports "$job" "$job/merged.jsonl"
    done
}

@test "merged together today, both still give the same reports" {
    for job in "$STORED"/*/; do
        pretally merge -o again.jsonl "$job/merged.jsonl" "$job/records"
        assert_reports "$job" again.jsonl
    done
}

@test "a changed count, a lost row and a new gap are differences, and a new key is none" {
    stored=$STORED/ranks/by-rank.json
    for change in '.rows[1].events["page-faults"].value += 1' 'del(.rows[1])' '.rows += [{}]' \
        '.notes += [{kind: "damage", gap: true}]' 'del(.balance)'; do
        assert_contains "$(jq "$change" "$stored" | differences "$stored")" '"path"'
    done
    jq '.rows[0].metrics.new = 1' "$stored" | assert_silent differences "$stored"
}
