#!/usr/bin/env bats
# What samples do and do not support as a cause, from seeded records.
# shellcheck source=../lib/records.bash
source "$BATS_TEST_DIRNAME/../lib/records.bash"

# sides 'BASE FUNCTIONS' 'NEW FUNCTIONS' [OPTION]...: see sampled_records.py.
sides() {
    local before after
    read -ra before <<<"$1"
    read -ra after <<<"$2"
    sampled_lines --seed "${SEED:-1}" "${@:3}" -- "${before[@]}" >base
    sampled_lines --seed "1000${SEED:-1}" "${@:3}" -- "${after[@]}" >new
}

# compared FILTER ARGUMENT...: a jq filter on the comparison.
compared() {
    pretally compare --format json -o comparison.json "${@:2}" base new || (($? == 1)) || return
    json_value "$1" cat comparison.json
}

# causes [EVENT]: the symbols under the one worse change.
causes() {
    compared '.changes[] | select(.verdict == "worse").causes | map(.symbol)' -e "${1:-cpu_ns}"
}

remark() {
    compared '.changes[0].causes_remark' -e cpu_ns
}

MANY=$(printf 'f%d=0.5 ' {1..100})

@test "among a hundred others, a new function of 5% is the only cause, seed after seed" {
    local named=0
    for SEED in {1..20}; do
        sides "$MANY a=25 b=25" "$MANY a=25 b=25 added=5"
        [[ $(causes) != '["added"]' ]] || named=$((named + 1))
    done
    assert_between "$named" 18 20
}

@test "a rise that is spread thin seldom names anything, and says so" {
    local named=0
    for SEED in {1..20}; do
        sides "$MANY" "${MANY//0.5/0.55}"
        [[ $(causes) == '[]' ]] || named=$((named + 1))
    done
    assert_between "$named" 0 3
    assert_contains "$(remark)" "no function gained beyond the noise"
}

@test "the largest gain comes first, with its part of the rise" {
    sides "a=500 b=20 c=100" "a=500 b=120 c=400"
    assert_equal "$(causes)" '["c","b"]'
    assert_equal "$(compared '.changes[0].causes | map(.part * 4 | round)' -e cpu_ns)" '[3,1]'
}

@test "time that has no samples goes to no function, on a clock or on cycles" {
    for event in cpu-clock:u cycles:u; do
        sides "a=500 b=500 -=50" "a=500 b=500 -=350" --event "$event"
        assert_equal "$(causes)" '[]'
    done
}

@test "a function in user space is no cause of system time" {
    sides "a=50 -=50" "a=50 added=50 -=100"
    assert_equal "$(causes user_ns)" '["added"]'
    assert_equal "$(causes system_ns)" '[]'
}

@test "instructions are divided as the samples are, even from one run a side" {
    sides "a=500 b=500" "a=500 b=500 added=100" --event cycles:u --repeats 1
    assert_equal "$(causes instructions)" '["added"]'
    assert_between "$(compared '.changes[0].causes[0].new / 1e6 | round' -e instructions)" 70 130
}

@test "a renamed function is no cause, unless it grew" {
    sides "a=50 old.isra.0=40" "a=50 new.isra.1=40 added=10"
    assert_equal "$(causes)" '["added"]'
    sides "a=50 old=40" "a=50 new=70"
    assert_equal "$(compared '.changes[0].causes | map([.symbol, .former_symbol])' -e cpu_ns)" \
        '[["new","old"]]'
}

@test "a module that lacks names in BASE is judged as a whole" {
    sides "lib/?=90 a=20" "lib/x=30 lib/y=30 lib/z=30 a=50"
    assert_equal "$(causes)" '["a"]'
    sides "lib/?=90 a=20" "lib/x=30 lib/y=30 lib/z=90 a=20"
    assert_equal "$(compared '.changes[0].causes | map([.symbol, .module])' -e cpu_ns)" '[[null,"lib"]]'
}

@test "gains beyond the rise come with a remark" {
    sides "caller=20 inlined=60" "caller=90"
    assert_contains "$(remark)" "others lost"
}

@test "lost samples and different events name no function, and say why" {
    local note='.notes[] | select(.kind == "causes").text'
    sides "a=50" "a=50 added=50" --lost 20
    assert_equal "$(causes)" '[]'
    assert_contains "$(compared "$note" -e cpu_ns)" "samples were lost; lower sample_rate"
    sampled_lines a=50 >base
    sampled_lines --event cycles:u a=50 added=50 >new
    assert_equal "$(causes)" '[]'
    assert_contains "$(compared "$note" -e cpu_ns)" "BASE sampled cpu-clock:u and NEW cycles:u"
}

@test "wall time does not list again what CPU time has listed" {
    sides "a=50" "a=50 added=200"
    run -1 pretally compare -e cpu_ns,wall_ns base new
    assert_equal "$(grep -c 'of the rise.* added at' <<<"$output")" 1
    assert_equal "$(causes wall_ns)" '["added"]'
}

@test "a comment lists the causes, and keeps their names as text" {
    require_program cmark-gfm
    local name page
    for name in "${HOSTILE_NAMES[@]}"; do
        sampled_lines a=50 >base
        sampled_lines -- a=50 "app/$name=50" >new
        run -1 pretally compare -e cpu_ns -o comment.md base new
        page=$(cmark-gfm --unsafe -e table -e autolink -e strikethrough comment.md)
        assert_contains "$page" "Causes of the rise in app / cpu_ns:"
        assert_contains "$(sed -E 's#</?code>##g; s/&lt;/</g; s/&gt;/>/g; s/&quot;/"/g; s/&amp;/\&/g' \
            <<<"$page" | grep 'of the rise  ')" "$name at a.c:8192 in app"
        assert_equal "$(grep -cE '<(img|script|a|em|del)\b' <<<"$page")" 0
    done
}

@test "by symbol, a new hot function is first and fails, each is listed once, and noise is quiet" {
    sides "$MANY a=25 b=25" "$MANY a=25 b=25 added=8"
    assert_equal "$(compared '[.passed, (.changes[0] | .key.symbol, .verdict, .base)]' --by symbol)" \
        '[false,"added","worse",0]'
    assert_equal "$(compared '.changes | map(.key) | length == (unique | length)' --by symbol)" true
    assert_between "$(compared '.verdicts | .worse + .uncertain + .new + .better' --by symbol)" 1 3
    sides "a=250 b=250" "a=250 b=250 added=80" --repeats 1
    assert_equal "$(compared '.changes[0] | [.key.symbol, .verdict]' --by symbol)" '["added","worse"]'
}

@test "by symbol, a rise from no samples is not called exact" {
    sides "a=50" "a=50 added=50"
    run -1 pretally compare --by symbol base new
    assert_contains "$(tr -s ' ' <<<"$output")" " ms from 0 worse"
}

@test "by symbol, the same work seldom fails" {
    local failed=0
    for SEED in {1..20}; do
        sides "$MANY a=25 b=25" "$MANY a=25 b=25"
        [[ $(compared .passed --by symbol) == true ]] || failed=$((failed + 1))
    done
    assert_between "$failed" 0 2
}

@test "by symbol, a new library is worse, but one that has another name is only new" {
    local verdicts='[.passed, (.changes[] | select(.key.module == "lib2").verdict)]'
    sides "a=50" "a=50 lib2/f=50"
    assert_equal "$(compared "$verdicts" --by symbol)" '[false,"worse"]'
    sides "a=50 lib1/f=50" "a=50 lib2/f=50"
    assert_equal "$(compared "$verdicts" --by symbol)" '[true,"new"]'
}

@test "by line, a line that BASE lacks is first, and passes, since lines move" {
    sides "a=50 b=50" "a=50 b=50 added=50"
    assert_equal "$(compared '[.passed, (.changes[0] | .key.line, .verdict)]' --by line)" \
        '[true,"a.c:12288","new"]'
}

callers() {
    compared '.changes[] | select(.verdict == "worse").causes[0] | [.symbol] + .callers' -e cpu_ns
}

@test "a cause names the callers through which it gained, and not its largest ones" {
    sides '_start;main;parse;copy=300 _start;main;print;line;copy=10' \
        '_start;main;parse;copy=300 _start;main;print;line;copy=130'
    assert_equal "$(callers)" '["copy","line","print","main"]'
    run -1 pretally compare -e cpu_ns base new
    assert_contains "$output" "called by line < print < main"
    run -1 pretally compare -e cpu_ns --format markdown base new
    assert_contains "$output" '>   - called by line \< print \< main'
}

@test "the callers end where the gain divides, and a recursive one is named once" {
    sides 'main;idle=50' 'main;idle=50 main;a;walk;walk;copy=50 main;b;walk;copy=50 main;c;walk;copy=50'
    assert_equal "$(callers)" '["copy","walk"]'
}

@test "work that only moved to another caller does not make that caller the cause" {
    sides 'main;old;copy=200' 'main;renamed;copy=200 main;added;copy=100'
    assert_equal "$(callers)" '["copy"]'
}

@test "without stacks a cause has no callers, and a note says how to get them" {
    sides a=50 'a=50 b=50'
    assert_equal "$(callers)" '["b"]'
    assert_contains "$(compared '.notes[].text' -e cpu_ns)" "record both sides with --stacks"
}

@test "a cause without a name comes with the way to get one" {
    sides "lib/?=20 a=20" "lib/?=90 a=20"
    run -1 pretally compare -e cpu_ns base new
    assert_contains "$output" "(unknown) is in binaries without symbols; build with -g"
    sides "[anon]/?=20 a=20" "[anon]/?=90 a=20"
    run -1 pretally compare -e cpu_ns base new
    assert_contains "$output" "(unknown) is in generated code that nothing announced"
}
