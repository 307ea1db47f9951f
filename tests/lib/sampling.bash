# What the tests of sampling share.
# shellcheck source=common.bash
source "$(dirname "${BASH_SOURCE[0]}")/common.bash"

setup() {
    common_setup
    unset "${!INTEL_JIT_@}"
    touch .started
}

# Runtimes put their maps into /tmp, whatever TMPDIR says.
teardown() {
    local pid
    for pid in $(find "$BATS_TEST_TMPDIR" -name '*.jsonl' -exec cat {} + |
        jq -R 'fromjson? | select(.type == "start").pid'); do
        [[ /tmp/perf-$pid.map -ot $BATS_TEST_TMPDIR/.started ]] || rm -f "/tmp/perf-$pid.map"
    done
}

# sampled COMMAND: into ./pretally.out. A clock, since cycles do not follow CPU time.
sampled() {
    [[ ! -d pretally.out ]] || mv pretally.out "$(mktemp -d earlier.XXXXXX)"
    pretally run -q --sample=cpu-clock:u -- "$@"
}

# The same, under bare LD_PRELOAD: no names are stored.
sampled_bare() {
    preloaded PRETALLY_SAMPLE=cpu-clock:u "$@"
}

# hot KEYS [ARGUMENT]...: the rows with 5% of the weight or more, sorted and joined by " | ". A
# row is its values of the keys, with lines cut to their file's base name, and "?" for null.
# The vdso is left out: our programs read their clock there, which now and then gets two samples.
hot() {
    # shellcheck disable=SC2016
    report_value '(.total.weight / 20) as $least | [.rows[] | select(.weight >= $least and .key.module != "[vdso]") |
        [.key[("'"$1"'" | split(","))[] | sub("=.*"; "")] | . // "?" | tostring | sub("^/.*/"; "")] | join(" ")] |
        sort | join(" | ")' --by "$@"
}

# percent KEY VALUE [ARGUMENT]...: the share of the rows whose value is, or whose path ends in, VALUE.
percent() {
    report_value "([.rows[] | select(.key.$1 // \"\" | . == \"$2\" or endswith(\"/$2\")).weight] |
        add // 0) * 100 / .total.weight | round" --by "$1" "${@:3}"
}

# notes_of KIND [ARGUMENT]...: the texts of a report by symbol.
notes_of() {
    report_value "[.notes[] | select(.kind == \"$1\").text] | join(\"\n\")" --by symbol "${@:2}"
}

# line_with TEXT FILE: "FILE:NUMBER" of the line in tests/programs/FILE that has the text.
line_with() {
    echo "$2:$(grep -nF "$1" "$ROOT/tests/programs/$2" | cut -d: -f1)"
}

last_cpu() {
    awk -F '[\t,-]' '/^Cpus_allowed_list/ { print $NF }' /proc/self/status
}
