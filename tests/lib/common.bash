# What the end-to-end tests share. Each test starts in an empty folder of its own.
# shellcheck disable=SC2034
bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
BUILD=${BUILD:-$ROOT/build}
SHIM=$BUILD/libpretally.so
PROGRAMS=$BUILD/tests/programs
DATA=$ROOT/tests/data
PYTHON=/usr/bin/python3
PATH=$BUILD:$PATH

# A file with a setup() of its own calls this first.
common_setup() {
    unset "${!PRETALLY_@}" LD_PRELOAD
    export LC_ALL=C.UTF-8
    cd "$BATS_TEST_TMPDIR" || return
}

setup() {
    common_setup
}

# preloaded [NAME=value]... COMMAND: under bare LD_PRELOAD, with records in ./pretally.out.
preloaded() {
    env LD_PRELOAD="$SHIM" "$@"
}

# report_value FILTER [ARGUMENT]...: a jq filter on the JSON report, by default of ./pretally.out.
report_value() {
    local report
    report=$(pretally report --format json "${@:2}") && jq -rc "$1" <<<"$report"
}

# record_value FILTER [FOLDER]: a jq filter on the array of all the lines in the folder.
record_value() {
    jq -rcs "$1" "${2:-pretally.out}"/*
}

# event_total EVENT [ARGUMENT]...: the total, with the ":u" that an ordinary user's events gain.
event_total() {
    report_value ".total.events | (.[\"$1\"] // .[\"$1:u\"]).value" "${@:2}"
}

# For jq: a row's page faults, as root or not.
FAULTS='(.events | .["page-faults"] // .["page-faults:u"]).value'

fail() {
    echo "$1" >&2
    return 1
}

assert_equal() {
    [[ $1 == "$2" ]] || fail "got:      $1"$'\n'"expected: $2"
}

# assert_between VALUE LEAST MOST, for integers.
assert_between() {
    [[ $1 =~ ^-?[0-9]+$ && $1 -ge $2 && $1 -le $3 ]] || fail "got $1, expected $2 to $3"
}

assert_contains() {
    [[ $1 == *"$2"* ]] || fail "expected '$2' in: $1"
}

assert_lacks() {
    [[ $1 != *"$2"* ]] || fail "expected no '$2' in: $1"
}
