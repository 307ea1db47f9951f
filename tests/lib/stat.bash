# shellcheck source=common.bash disable=SC2034
source "$(dirname "${BASH_SOURCE[0]}")/common.bash"

SAMPLES=$DATA/perf-stat-6.12
export PYTHONDONTWRITEBYTECODE=1

# perf_lint [--separator SEP] FILE...: each is named after its modes and form, as interval-cpu.csv.
perf_lint() {
    "$PYTHON" "$ROOT/tests/stat/perf_lint.py" "$@"
}

# perf_value FILTER FILE: a jq filter on the lines of a file that the linter passes.
perf_value() {
    json_value "$1" perf_lint "${@:2}"
}

# For jq: the lines of page faults, and a line's value.
FAULT_LINES='map(select(.event | startswith("page-faults")))'
VALUE='(.["counter-value"] | tonumber? // 0 | floor)'

fault_sum() {
    perf_value "$FAULT_LINES | map($VALUE) | add" "$1"
}

require_whole_system() {
    ((EUID == 0 || $(</proc/sys/kernel/perf_event_paranoid) <= 0)) ||
        skip "counting the whole system takes privileges"
}

require_kernel_counts() {
    ((EUID == 0 || $(</proc/sys/kernel/perf_event_paranoid) <= 1)) ||
        skip "counting in the kernel takes privileges"
}
