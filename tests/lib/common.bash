# What all bats files share. Each test starts in an empty folder of its own.
# shellcheck disable=SC2034
bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
BUILD=${BUILD:-$ROOT/build}
SHIM=$BUILD/libpretally.so
PROGRAMS=$BUILD/tests/programs
DATA=$ROOT/tests/data
PYTHON=/usr/bin/python3
# pretally and hpmcount, which tell of a crash in $TEST_FAILURES wherever they were called.
TOOLS=$BUILD/tests/bin
PATH=$TOOLS:$PATH

# shellcheck source=assertions.bash
source "$ROOT/tests/lib/assertions.bash"

# A file with a setup() of its own calls this first.
common_setup() {
    unset "${!PRETALLY_@}" "${!DEBUGINFOD_@}" LD_PRELOAD
    export LC_ALL=C.UTF-8
    keep_failures
    [[ -x $TOOLS/pretally ]] || fail "$TOOLS is not built; run: make test-programs" || return
    cd "$BATS_TEST_TMPDIR" || return
}

setup() {
    common_setup
}

# preloaded [NAME=value]... COMMAND: under bare LD_PRELOAD, with records in ./pretally.out.
preloaded() {
    env LD_PRELOAD="$SHIM" "$@"
}

# json_value FILTER COMMAND...: a jq filter on what the command prints. jq alone takes no input for
# valid input.
json_value() {
    local json
    json=$(output_of "${@:2}") || return
    jq -rc "$1" <<<"$json" || fail "jq failed on the output of: ${*:2}"
}

# report_value FILTER [ARGUMENT]...: a jq filter on the JSON report, by default of ./pretally.out.
report_value() {
    json_value "$1" pretally report --format json "${@:2}"
}

# record_value FILTER [FOLDER]: a jq filter on the array of all the lines in the folder.
record_value() {
    local records
    records=$(output_of cat "${2:-pretally.out}"/*) || return
    jq -rcs "$1" <<<"$records" || fail "jq failed on the records in ${2:-pretally.out}"
}

# event_total EVENT [ARGUMENT]...: the total, with the ":u" that an ordinary user's events gain.
event_total() {
    report_value ".total.events | (.[\"$1\"] // .[\"$1:u\"]).value" "${@:2}"
}

# For jq: a row's page faults, as root or not.
FAULTS='(.events | .["page-faults"] // .["page-faults:u"]).value'

# not_installed WHAT: skips the test, except under scripts/check, which installs all that is asked
# for in this way. For what a machine may be unable to have, such as a PMU, call skip.
not_installed() {
    [[ ${TEST_TOOLS_INSTALLED-} ]] || skip "$1 is not installed"
    fail "$1 is not installed, though scripts/check should have done so; see scripts/packages"
}

# For a test that asserts a verdict on real times, or a share of real samples. A busy host spoils
# those now and then, so it gets a second try, which tests/run shows. `make bench` measures the rates.
depends_on_noise() {
    BATS_TEST_RETRIES=1
    ((BATS_TEST_TRY_NUMBER > 1)) || return 0
    echo "# second try: $BATS_TEST_DESCRIPTION" >&3
    # A crash is no noise, and still fails the test.
    grep -qs ' crashed: SIG' "$TEST_FAILURES" || rm -f "$TEST_FAILURES"
}

require_program() {
    command -v "$1" >/dev/null || not_installed "$1"
}

build_static() {
    gcc -static -D_GNU_SOURCE -pthread -o "$1" "$ROOT/tests/programs/$1.c"
}

require_namespaces() {
    unshare --user --map-root-user --mount --pid --fork true || skip "namespaces are not allowed here"
}
