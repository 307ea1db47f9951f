# Comparing a command with and without the shim, under each of the settings that change the shim most.
# shellcheck source=common.bash
source "$(dirname "${BASH_SOURCE[0]}")/common.bash"

declare -gA MODES=(
    [plain]=''
    [threads]='PRETALLY_SPLIT=thread PRETALLY_INTERVAL=1'
    [samples]='PRETALLY_SPLIT=cpu PRETALLY_SAMPLE=cpu-clock'
)
# A process that gives up root goes on with "page-faults:u".
FAULTS='([.events | .["page-faults"], .["page-faults:u"] | .value] | add)'
# What comes before the command, without the shim; and other preloads.
WRAPPER=()
BEFORE=
AFTER=
STDERR_FILTER='s/^/stderr: /p'

setup() {
    common_setup
    ulimit -Sc 0
}

only_plain_mode() {
    MODES=([plain]='')
}

# Prints stdout, how the command ended, and stderr. Pipes escape a limit on the size of files.
observe() {
    { "$PROGRAMS/outcome" "${WRAPPER[@]}" env "$@" 2>&1 >&3 | sed -En "$STDERR_FILTER" >stderr; } 3>&1 | cat
    cat stderr
}

# unchanged [NAME=value]... COMMAND: its output and its end are the same under the shim. They are
# left in $observed, and each mode's records in records/MODE.
unchanged() {
    local mode settings
    rm -rf records
    observed=$(observe LD_PRELOAD="$BEFORE:$AFTER" "$@")
    # A host that cannot start is the same in every mode.
    [[ $observed && $observed != $'exit 127\nstderr: env: '* ]] || fail "did not run: $*: $observed" || return
    for mode in "${!MODES[@]}"; do
        read -ra settings <<<"${MODES[$mode]}"
        diff <(echo "$observed") <(observe LD_PRELOAD="$BEFORE:$SHIM:$AFTER" \
            PRETALLY_DIR="records/$mode" "${settings[@]}" "$@") || fail "changed in mode $mode: $*" || return
    done
}

# assert_reports FILTER EXPECTED [ARGUMENT]...: in the JSON report of each mode.
assert_reports() {
    local mode reports=
    for mode in "${!MODES[@]}"; do
        reports+=$(output_of pretally report --format json "${@:3}" "records/$mode") || return
    done
    assert_equal "$(jq -rc "$1" <<<"$reports" | uniq)" "$2" ||
        fail "of $1, in the modes ${!MODES[*]}, after: $observed"
}

# assert_counted PROCESSES THOUSANDS: no gap, and that many thousand page faults, rounded down.
assert_counted() {
    assert_reports "[.processes.total, .processes.incomplete, (.total | $FAULTS / 1000 | floor)]" "[$1,0,$2]"
}

assert_processes() {
    assert_reports '"\(.processes.total), \(.processes.incomplete) incomplete"' "$1"
}

# assert_last_reading FILTER EXPECTED: in the one record of each mode. An interval may fall while the
# host's handler of SIGABRT runs.
assert_last_reading() {
    assert_equal "$(jq -rs 'map(select(.type == "reading" and .reason != "interval")) |
        group_by(.id)[][-1] | '"$1" records/*/* | uniq)" "$2"
}

require_root() {
    ((EUID == 0)) || skip "it needs root"
}

# A copy of the shim and a folder that any user can reach, removed after the test.
open_to_all() {
    OPEN=$(mktemp -d /tmp/pretally-test.XXXXXX)
    cp "$SHIM" "$BUILD/pretally" "$OPEN"
    chmod 1777 "$OPEN"
    SHIM=$OPEN/libpretally.so
    cd "$OPEN" || return
}

teardown() {
    [[ -z ${OPEN-} ]] || rm -rf "$OPEN"
}
