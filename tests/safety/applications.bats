#!/usr/bin/env bats
# Large programs with many processes, in every mode.
# shellcheck source=../lib/safety.bash
source "$BATS_TEST_DIRNAME/../lib/safety.bash"

HOSTS=$BATS_TEST_DIRNAME/hosts

# Sets $browser to a command that prints a local page after its script has run. No name resolves.
prepare_browser() {
    require_program chromium
    echo '<p><script>document.write(6 * 7)</script>' >page.html
    browser=(chromium --headless --disable-gpu --disable-background-networking --disable-component-update
        --no-first-run --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$PWD/profile"
        --dump-dom "file://$PWD/page.html")
    WRAPPER=(timeout --foreground --kill-after=1 100 env HOME="$PWD")
    STDERR_FILTER='s/.*(FATAL|zygote).*/\1/p'
}

@test "Chromium" {
    prepare_browser
    unchanged "${browser[@]}" --no-sandbox
    assert_contains "$observed" "</script>42"
    assert_contains "$observed" "exit 0"
    assert_reports '[.rows[].key.exe] | index("chromium") != null' true --by exe
    run -0 --separate-stderr "${WRAPPER[@]}" pretally run -q --sample -I 50 -- "${browser[@]}" --no-sandbox
    assert_contains "$output" "</script>42"
}

@test "Chromium in its sandbox of namespaces and seccomp filters" {
    require_namespaces
    open_to_all
    prepare_browser
    ((EUID != 0)) || WRAPPER+=(setpriv --reuid 65534 --regid 65534 --clear-groups)
    "${WRAPPER[@]}" "${browser[@]}" >/dev/null 2>&1 || skip "Chromium's sandbox does not work here"
    unchanged "${browser[@]}"
    assert_contains "$observed" "</script>42"
    assert_contains "$observed" "exit 0"
}

@test "nginx, with forked workers that give up root" {
    PATH+=:/usr/sbin
    require_program nginx
    open_to_all
    WRAPPER=("$PYTHON" "$HOSTS/serve.py")
    unchanged nginx -p "$PWD" -e stderr -c "$HOSTS/nginx.conf"
    assert_equal "$observed" $'served\nserver: 0\nexit 0'
    assert_processes "3, 0 incomplete"
    run -0 --separate-stderr pretally run -q --stacks -I 50 -o by-run -- \
        "${WRAPPER[@]}" nginx -p "$PWD" -e stderr -c "$HOSTS/nginx.conf"
    assert_equal "$output" $'served\nserver: 0'
    assert_equal "$(report_value '.rows[] | select(.key.exe == "nginx").processes' --by exe by-run)" \
        '{"total":3,"incomplete":0}'
}
