# What the tests of compare's verdicts share.
# shellcheck source=suites.bash
source "$(dirname "${BASH_SOURCE[0]}")/suites.bash"

# assert_notable STATUS EXPECTED [OPTION]...: the verdicts of base and new other than "same", or
# "none". Leaves the JSON in $output.
assert_notable() {
    run "-$1" pretally compare --format json "${@:3}" base new
    # shellcheck disable=SC2154
    assert_equal "$(jq -r '.changes | select(length > 0) | map(select(.verdict != "same")
        | "\(if .key then .key | .test // .exe // "harness" else "all" end) \(.event) \(.verdict)")
        | if length == 0 then "none" else join(", ") end' <<<"$output")" "$2"
}
