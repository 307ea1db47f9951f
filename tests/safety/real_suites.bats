#!/usr/bin/env bats
# A quick part of scripts/real_suites.py.
# shellcheck source=../lib/safety.bash
source "$BATS_TEST_DIRNAME/../lib/safety.bash"

@test "parts of CPython's and GLib's tests give the same results under the shim" {
    run -0 "$ROOT/scripts/real_suites.py" --quick
    # Each part has tests that passed, no difference, and records.
    assert_equal "$(awk '$3 > 0 && $4 == 0 && $5 > 0' <<<"$output" | wc -l)" 7
}

@test "a library that does change a result is caught" {
    open_to_all
    mkdir harmful
    ln -s "$BUILD/pretally" harmful
    echo 'int unsetenv(const char *name) { return 0; }' |
        gcc -shared -o harmful/libpretally.so -x c - -x none -Wl,--no-as-needed "$SHIM"
    run -1 env BUILD=harmful "$ROOT/scripts/real_suites.py" environment
    assert_contains "$output" "try 3: /environ/setenv: ok without the shim"
}
