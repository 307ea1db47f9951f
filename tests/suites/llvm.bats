#!/usr/bin/env bats
# The lit module and hpmcount under real lits, on a stand-in for LLVM's test-suite.
# shellcheck disable=SC2016
source "$BATS_TEST_DIRNAME/../lib/suites.bash"

setup() {
    suites_setup
    cp -r "$BATS_TEST_DIRNAME/llvm" "my build"
    mkdir "my build/sub"
    echo "$PAGES 10000" >"my build/a.test"
    printf '%s\n' "$PAGES 10000" "sh -c '$PAGES 10000; true'" >"my build/sub/a.test"
    pretally lit "my build"
    use_lit new
}

run_lit() {
    "${LIT[@]}" -v -j2 --param "pages=$PAGES" -o results.json "$@" "my build"
}

# Page faults in whole ten thousands.
assert_results() {
    assert_equal "$(jq -c '.tests | sort_by(.name)
        | map(.metrics | (.["page-faults"] // .["page-faults:u"]) / 1e4 | floor)' results.json)" "$1"
}

@test "the counters of the benchmark alone reach the results, with either lit" {
    local age
    for age in new old; do
        use_lit $age
        run_lit
        assert_results '[1,2]'
        rm results.json
    done
    assert_tests "test-suite :: a.test=1, test-suite :: sub/a.test=2" \
        "my build"/{,sub/}Output/a.test.pretally
}

@test "run_under is obeyed, and its own work is not counted" {
    write_script wrapper "echo >>$PWD/calls" "$PHASES pages 10000" '"$@"'
    local place
    for place in on inside; do
        run_lit --param "run_under=$PWD/wrapper" --param pretally=$place
        assert_results '[1,2]'
    done
    assert_equal "$(wc -l <calls)" 6
}

@test "a static benchmark is counted; under run_under it fails with a remedy that works" {
    cc -static -D_GNU_SOURCE -o static "$ROOT/tests/programs/pages.c"
    echo "$PWD/static 30000" >"my build/a.test"
    run_lit
    assert_results '[3,2]'
    run -1 run_lit --param run_under=nice
    assert_contains "$output" "pretally=inside"
    run_lit --param run_under=nice --param pretally=inside
    assert_results '[3,2]'
}

@test "the events come from a --param" {
    run_lit --param pretally_events=minor-faults --param perf_profile_events=cpu-clock
    assert_equal "$(jq -c '[.tests[0].metrics | keys[] | select(test("-")) | rtrimstr(":u")]' \
        results.json)" '["minor-faults"]'
    run_lit --param perf_profile_events=cpu-clock
    assert_contains "$(<results.json)" cpu-clock
}

@test "an event that cannot be counted is warned of, and does not spoil the benchmark's output" {
    run -0 run_lit --param pretally_events=page-faults,software/config=999/
    assert_contains "$output" "has no metric"
    assert_results '[1,2]'
}

@test "when nothing was measured, the test fails and says so" {
    run -1 run_lit --param pretally_events=software/config=999/
    assert_contains "$output" "pretally measured nothing"
    echo 'config.environment["PRETALLY_EXCLUDE"] = "*"' >>"my build/lit.local.cfg"
    run -1 run_lit
    assert_contains "$output" "check include and exclude"
}

@test "pretally=off counts nothing, and what cannot work is refused" {
    run_lit --param pretally=off
    assert_lacks "$(<results.json)" page-faults
    run -2 run_lit --param pretally=maybe
    assert_contains "$output" "on, off or inside"
    run -2 run_lit --param remote_host=elsewhere
    assert_contains "$output" "remote host"
}

@test "adding twice and removing leave the user's own lines as they were" {
    pretally lit --remove "my build"
    [[ ! -e "my build/lit.local.cfg" ]]
    echo 'config.mine = 1' >"my build/lit.local.cfg"
    pretally lit "my build"
    pretally lit "my build"
    assert_equal "$(grep -c enable "my build/lit.local.cfg")" 1
    pretally lit --remove "my build"
    assert_equal "$(<"my build/lit.local.cfg")" 'config.mine = 1'
    run -2 pretally lit "my build/sub"
    assert_contains "$output" "name the top of the build"
}

@test "the user's lines survive inside our block, and after it without its end marker" {
    local config="my build/lit.local.cfg" edit
    for edit in '/^import pretally_lit/a config.inside = 1' 's/^# End of.*/config.inside = 1/' \
        's/$/\r/;/^import pretally_lit/a config.inside = 1'; do
        echo 'config.before = 1' >"$config"
        pretally lit "my build"
        sed -i "$edit" "$config"
        echo 'config.after = 1' >>"$config"
        pretally lit "my build"
        pretally lit "my build"
        assert_equal "$(grep -c enable "$config")" 1
        pretally lit --remove "my build"
        assert_equal "$(tr -d '\r' <"$config")" "$(printf 'config.%s = 1\n' before inside after)"
    done
}

@test "removing breaks no line of the user's, and changes no read-only file" {
    local config="my build/lit.local.cfg"
    chmod a-w "$config"
    run -2 pretally lit --remove "my build"
    assert_contains "$output" "is read-only"
    chmod u+w "$config"
    echo 'print(os.sep)' >>"$config"
    pretally lit --remove "my build"
    assert_equal "$("$PYTHON" "$config")" /
    pretally lit "my build"
    echo 'print(pretally_lit.__file__)' >>"$config"
    run -2 pretally lit --remove "my build"
    assert_contains "$output" "uses pretally_lit"
}

@test "profile=hpmcount: either lit gives the same names" {
    echo "$PAGES 20000" >"my build/sub/a.test"
    local age
    for age in new old; do
        use_lit $age
        run_lit --param profile=hpmcount --param pretally=off
        assert_contains "$(<"my build/Output/a.test.hpmcount_data")" "page-faults"
        assert_tests "test-suite :: a.test=1, test-suite :: sub/a.test=2" \
            "my build"/{,sub/}Output/*.records
    done
}

@test "the merged records of several lit runs are repeats to compare" {
    local file
    mkdir base new
    for file in {base,new}/{1,2}.jsonl; do
        run_lit
        find "my build" -name '*.pretally' -exec pretally merge -o "$file" {} +
    done
    run pretally compare --format json base new
    assert_equal "$(jq -c '[.repeats[], [.changes[] | select(.event == "wall_ns" and .low).key.test][]]
        | sort' <<<"$output")" '[2,2,"test-suite :: a.test","test-suite :: sub/a.test"]'
}

@test "with pretally_simulate, the results have exact counts" {
    require_program valgrind
    echo "$PROGRAMS/instructions 1000000" >"my build/a.test"
    echo "$PROGRAMS/instructions 3000000" >"my build/sub/a.test"
    run_lit --param pretally_simulate=on
    assert_equal "$(jq '.tests | sort_by(.name) | map(.metrics["instructions:sim"]) | .[1] - .[0]' results.json)" 2000000
}
