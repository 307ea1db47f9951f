# What the tests of --simulate share. Each simulated program takes about 0.3 s, so they run few.
# shellcheck disable=SC2034
# shellcheck source=compare.bash
source "$(dirname "${BASH_SOURCE[0]}")/compare.bash"

LOOP=$PROGRAMS/instructions
# For jq: a row's count.
SIMULATED='.events["instructions:sim"].value'

setup() {
    suites_setup
    require_program valgrind
}

simulate() {
    pretally run --simulate -q "$@"
}

# assert_millions KEYS EXPECTED: each row's name and whole millions, sorted.
assert_millions() {
    assert_equal "$(report_value "[.rows[] | \"\(.key | .test // .exe // \"harness\")=\($SIMULATED
        | if . then . / 1e6 | floor else \"none\" end)\"] | sort | join(\" \")" --by "$1")" "$2"
}

assert_no_gap() {
    assert_equal "$(report_value .total.processes.incomplete --strict)" 0
}
