#!/usr/bin/env bats
# A short run of every libFuzzer target; `make fuzz` runs them for longer.
# shellcheck source=../lib/common.bash
source "$BATS_TEST_DIRNAME/../lib/common.bash"

@test "every parser survives its seeds and a short run of mutations" {
    run -0 "$ROOT/tests/fuzz/run" "$BUILD" corpora 1
    local targets=("$ROOT"/tests/fuzz/*_fuzz.c)
    assert_equal "$(grep -c ': Done [1-9]' <<<"$output")" "${#targets[@]}"
}
