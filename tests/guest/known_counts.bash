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
