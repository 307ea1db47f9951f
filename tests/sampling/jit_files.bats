#!/usr/bin/env bats
# jitdumps and perf maps that are stale, damaged or gone.
# shellcheck source=../lib/sampling.bash
source "$BATS_TEST_DIRNAME/../lib/sampling.bash"

map_path() {
    echo "/tmp/perf-$(record_value 'map(select(.type == "start"))[0].pid').map"
}

# after_stale_map INTERFACE STEP...: tiny_jit finds a map with its pid that covers its first slot.
after_stale_map() {
    # shellcheck disable=SC2016
    sampled sh -c 'echo "200000000 1000 stale" >/tmp/perf-$$.map; exec "$@"' sh "$PROGRAMS/tiny_jit" "$@"
}

@test "the map of an earlier process with the same pid is not used" {
    after_stale_map map quiet run=40
    assert_equal "$(hot symbol)" "?"
    assert_contains "$(notes_of jit)" "was written by an earlier process"
}

@test "of a stale map that the runtime adds to, only the new part is used" {
    after_stale_map map slot=1 load=fresh run=40 slot=0 quiet run=40
    assert_equal "$(hot symbol)" "? | fresh"
}

@test "the map of a later process with the same pid is not used" {
    sampled_bare "$PROGRAMS/tiny_jit" map load=f run=40
    touch -d '1 minute' "$(map_path)"
    assert_equal "$(hot symbol)" "?"
    assert_contains "$(notes_of jit)" "was written by a later process"
}

@test "a report says what to do about code that nothing announced" {
    sampled "$PROGRAMS/tiny_jit" map quiet run=40
    assert_equal "$(report_value .rows[0].key.module --by symbol)" "[anon]"
    assert_contains "$(notes_of "unknown code")" "generated code that nothing announced"
    sampled "$PROGRAMS/tiny_jit" map load=f run=40
    assert_silent notes_of "unknown code" --by line
}

@test "a map is not read for the records of another host" {
    sampled_bare "$PROGRAMS/tiny_jit" map load=f run=40
    sed -i 's/"host":"[^"]*"/"host":"elsewhere"/' pretally.out/*
    assert_equal "$(hot symbol)" "?"
    assert_contains "$(notes_of "no names")" "only on the host that ran"
}

@test "cut and corrupt lines of a map are skipped and counted, and the count is stored" {
    sampled_bare "$PROGRAMS/tiny_jit" map load=f run=40
    cp -p "$(map_path)" dated
    printf 'garbage\n200000000 zz bad\n200000000 20 cut sho' >>"$(map_path)"
    touch -r dated "$(map_path)"
    pretally merge -o merged.jsonl pretally.out
    rm "$(map_path)"
    assert_equal "$(hot symbol merged.jsonl)" f
    assert_contains "$(notes_of jit merged.jsonl)" "skipped 3 cut or corrupt records"
}

@test "a jitdump that is cut short keeps its whole records" {
    sampled_bare "$PROGRAMS/tiny_jit" jitdump load=whole run=40 slot=1 load=cut run=40
    truncate -s -10 jit-*.dump
    assert_equal "$(hot symbol)" "? | whole"
    assert_contains "$(notes_of jit)" "skipped 1 cut or corrupt record"
}

@test "the jitdump of an earlier or a later process with the same pid is not used" {
    mkdir earlier later
    env -C earlier "$PROGRAMS/tiny_jit" jitdump load=earlier
    sampled_bare "$PROGRAMS/tiny_jit" jitdump load=f run=40
    env -C later "$PROGRAMS/tiny_jit" jitdump load=later
    for other in earlier later; do
        cp $other/* jit-*.dump
        assert_equal "$(hot symbol)" "?"
        assert_contains "$(notes_of jit)" "belongs to another process"
    done
}

@test "a missing jitdump is named, and a merge stores its names once it is back" {
    sampled_bare "$PROGRAMS/tiny_jit" jitdump load=f,a.js:1 run=40
    mkdir away && mv jit-*.dump away
    run -0 pretally merge -o first.jsonl pretally.out
    assert_contains "$output" ".dump is missing"
    mv away/* .
    pretally merge -o second.jsonl first.jsonl
    rm jit-*.dump
    assert_equal "$(hot symbol,line second.jsonl)" "f a.js:1"
}

@test "after run, the records need neither the jitdump nor the map" {
    for interface in jitdump map; do
        sampled "$PROGRAMS/tiny_jit" "$interface" load=f run=40
        rm -f jit-*.dump "$(map_path)"
        assert_equal "$(hot symbol)" f
    done
}
