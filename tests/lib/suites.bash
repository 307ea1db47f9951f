# What the tests of test suites share.
# shellcheck source=common.bash disable=SC2034
source "$(dirname "${BASH_SOURCE[0]}")/common.bash"

export PAGES=$PROGRAMS/pages
PHASES=$PROGRAMS/phases

# To the rules, bats' own variables would make all that is recorded here one test.
suites_setup() {
    common_setup
    export -n BATS_TEST_FILENAME BATS_TEST_NAME
    export PYTHONDONTWRITEBYTECODE=1
}

setup() {
    suites_setup
}

counted() {
    pretally run --quiet -e page-faults,task-clock "$@"
}

# assert_tests EXPECTED [ARGUMENT]...: each test's page faults in whole ten thousands, such as
# "large=3, small=1". Shells and interpreters take fewer than one. The rows must add up.
assert_tests() {
    local report
    report=$(pretally report --strict --format json --by "${KEY:-test}" --sort key "${@:2}")
    assert_equal "$(jq -r "[.rows[] | select(.key.test) | \"\(.key.test)=\($FAULTS / 1e4 | floor)\"]
        | join(\", \")" <<<"$report")" "$1"
    assert_equal "$(jq "[.rows[] | $FAULTS] | add" <<<"$report")" "$(event_total page-faults "${@:2}")"
}

# write_script FILE LINE...
write_script() {
    mkdir -p "$(dirname "$1")"
    printf '%s\n' '#!/bin/sh' "${@:2}" >"$1"
    chmod +x "$1"
}

# use_lit old|new: sets LIT. Only a new one names its tests in a variable.
use_lit() {
    local wanted=1 folder
    [[ $1 == old ]] || wanted=0
    for folder in /usr/lib/llvm-*/{build/,}utils/lit; do
        [[ -d $folder/lit ]] || continue
        if (($(grep -qr LIT_CURRENT_TESTCASE --include='*.py' "$folder/lit"; echo $?) == wanted)); then
            LIT=(env PYTHONPATH="$folder" "$PYTHON" -c 'import lit.main; lit.main.main()')
            return
        fi
    done
    not_installed "a package llvm-N-tools with the $1 lit"
}

# write_run FILE 'TEST EVENT=VALUE,VALUE...'...: records with one value for each repeat. A value may
# also be "absent" for no process, "killed" for no last reading, or "lost". Two events are no counts:
# cpu_ms and wall_ms, which is 1 without it. Tests run one after another. $START changes the start
# lines.
write_run() {
    jq -nc '
        $ARGS.positional | to_entries[] | .key as $number | .value / " " | .[0] as $test
        | (.[1:] | map(. / "=" | {event: .[0], values: (.[1] / ",")})) as $events
        | ($events[0].values | keys[]) as $repeat
        | ($events | map({event, value: .values[$repeat]})) as $all
        | ($all | map(select(.event | endswith("_ms") | not))) as $counts
        | ($all | map(select(.event | endswith("_ms")) | {(.event): (.value | tonumber * 1000 | round)})
            | add) as $times
        | select($counts[0].value != "absent")
        | {id: "\($number + 1)0\($repeat)", program: 0} as $who
        | ({type: "start"} + $who + {version: 1, run: "1", repeat: ($repeat + 1), pid: 9, exe: "prog",
              cpu_model: "Alpha", date_us: (1 + $number * 1e7), time_us: 1, events: ($counts | map({event})),
              vars: (if $test == "-" then {} else {PRETALLY_TEST: $test} end)} | '"${START:-.}"'),
          (select($counts[0].value != "killed") | {type: "reading"} + $who + {reason: "exit",
              status: 0, time_us: (1 + ($times.wall_ms // 1000)), counts: ($counts | map(if .value == "lost"
                  then {event, status: "lost"}
                  else {event, value: (.value | tonumber), enabled_ns: 5, running_ns: 5} end))}
              + if $times.cpu_ms then {usage: {user_us: $times.cpu_ms, system_us: 0}} else {} end)
        ' --args "${@:2}" >"$1"
}
