#!/usr/bin/env bats
# What `run` does with a folder that is there already.
# shellcheck source=../lib/records.bash
source "$BATS_TEST_DIRNAME/../lib/records.bash"

@test "other people's JSON is never moved away" {
    local content
    for content in '{"type":"Feature","id":1}' '{"type":"start","id":"7"}' '{"type":"run"}' '{' ''; do
        mkdir data
        printf %s "$content" >data/theirs.jsonl
        pretally run -q -o data -- true
        assert_equal "$(echo data*): $(<data/theirs.jsonl)" "data: $content"
        [[ -z $content ]] || run -2 pretally run -q -o data -- true
        [[ -z $content ]] || assert_contains "$output" "among other files, such as theirs.jsonl"
        rm -r data
    done
}

@test "what a full disk has left of records is moved aside" {
    local content
    for content in '' '{"ty' '{"type":"start","id":"00'; do
        mkdir out
        printf %s "$content" >out/cc.host.12.jsonl
        pretally run -q -o out -- true
        [[ -e out.1/cc.host.12.jsonl ]]
        rm -r out out.1
    done
}

@test "our reports, in every format, are no gap and move aside with their records" {
    pretally run -q -r 2 --stacks -o out -- "$PROGRAMS/stacked" left=10
    local format
    for format in $(help_list format); do
        pretally report --format "$format" -o "out/report-$format" out
    done
    for format in text json markdown html; do
        pretally compare --format $format out out >"compare-$format"
    done
    mv compare-* out
    pretally stat -o out/stat -- true
    pretally stat -I 10 -- sleep 0.02 2>out/intervals
    hpmcount true 2>out/sheet
    pretally run -o other -- true 2>out/summary
    pretally report --strict out
    run -2 pretally report out/report-html
    assert_contains "$output" "report-html is a report; name the records"
    pretally run -q -o out -- true
    assert_between "$(find out.1 -name 'report-*' | wc -l)" 14 99
    assert_silent find out -type f ! -name '*.jsonl'
}

@test "the new folder is as private, or as shared, as the old one" {
    umask 022
    local mode
    for mode in 700 2770; do
        mkdir -m $mode $mode
        pretally run -q -o $mode -- true
        pretally run -q -o $mode -- true
        assert_equal "$(stat -c %a $mode $mode.1 | xargs)" "$mode $mode"
    done
}

@test "the new folder has the old one's ACLs" {
    mkdir -m 700 out
    setfacl -m u:nobody:rx,d:u:nobody:r out || skip "this file system has no ACLs"
    pretally run -q -o out -- true
    pretally run -q -o out -- true
    assert_contains "$(getfacl -c out)" user:nobody:r-x
    assert_equal "$(getfacl -c out)" "$(getfacl -c out.1)"
}
