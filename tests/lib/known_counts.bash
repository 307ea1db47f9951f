# The checks on what known_counts.sh recorded. They start in its folder.

# added EVENT KIND: what the longer loop added.
added() {
    echo $(($(event_total "$1" "$2-3") - $(event_total "$1" "$2-1")))
}

# assert_near VALUE TRUTH TOLERANCE
assert_near() {
    assert_between "$1" $(($2 - $3)) $(($2 + $3))
}

# assert_loops_add_up KIND LOOPS TOLERANCE
assert_loops_add_up() {
    assert_near "$(added instructions:u "$1")" $(($2 * 2000000)) "$3"
}

# statuses FOLDER: "event=status" for each event.
statuses() {
    report_value '.total.events | to_entries | map("\(.key)=\(.value.status)") | join(", ")' "$1"
}

# assert_crowd_is_scaled COUNT TRUTH TOLERANCE
assert_crowd_is_scaled() {
    local values value
    values=$(report_value '.total.events[] | select(.status == "scaled") |
        select(.running_share > 0 and .running_share < 1).value' crowd-long)
    assert_equal "$(wc -w <<<"$values")" "$1"
    for value in $values; do
        assert_near "$value" "$2" "$3"
    done
}

# stat_count FILE: the instructions in the CSV of perf stat, or of pretally stat.
stat_count() {
    grep instructions "$1" | awk -F, '{ sum += $1 } END { printf "%.0f\n", sum }'
}

# assert_agrees_with_perf TOLERANCE: perf also counts the loader, which comes before the shim.
assert_agrees_with_perf() {
    assert_near "$(added instructions:u alone)" $(($(stat_count perf-3) - $(stat_count perf-1))) "$1"
    assert_near "$(event_total instructions:u long)" "$(stat_count perf-long)" 400000
    assert_near "$(stat_count stat-long)" "$(stat_count perf-long)" 200000
}
