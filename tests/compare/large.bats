#!/usr/bin/env bats
# Sides that are too large to be kept in memory together. One from a pipe is kept all the same.
# shellcheck disable=SC2016
source "$BATS_TEST_DIRNAME/../lib/compare.bash"

# record_large FILE COMMAND: two separate runs, of over 100,000 readings together.
record_large() {
    local changes='import os
for i in range(51000): os.putenv("PRETALLY_TEST", "ab"[i % 2])'
    for _ in 1 2; do
        pretally run --quiet --append -e page-faults --sample=page-faults -o "$1.runs" -- \
            sh -c '$0 -S -c "$1"; PRETALLY_TEST=c sh -c "$2"' "$PYTHON" "$changes" "$2"
    done
    pretally merge -o "$1" "$1.runs"
}

@test "large sides give the same verdicts, causes and page as from pipes" {
    cp "$PAGES" lib-0123456789abcdef
    cp "$PAGES" lib-fedcba9876543210
    record_large base './lib-0123456789abcdef 1000; :'
    record_large new './lib-fedcba9876543210 20000; $PAGES 5000; :'
    local format
    for format in html json; do
        run -1 pretally compare --format $format <(cat base) <(cat new)
        local from_pipes=$output
        # Freed memory is overwritten, so that a pointer into the other side shows.
        MALLOC_PERTURB_=165 run -1 pretally compare --format $format base new
        assert_equal "$output" "$from_pipes"
    done
    assert_equal "$(jq -c '[.repeats[], (.changes[] | select(.key.test == "c" and .causes
        and (.event | startswith("page-faults"))) | [.causes[].program] | index("pages") != null)]' \
        <<<"$output")" '[2,2,true]'
}

@test "a large side that changes between its readings is refused" {
    record_large base true
    mkfifo new
    # The pipe opens only once BASE has been read.
    { cat base && sed -i 1,1000d base; } >new 3>&- &
    run -2 pretally compare base new
    assert_contains "$output" "base changed while it was compared"
}
