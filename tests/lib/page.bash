# What the tests of the HTML pages share.
# shellcheck source=records.bash disable=SC2034
source "$(dirname "${BASH_SOURCE[0]}")/records.bash"

setup() {
    common_setup
    command -v chromium chromium-browser >/dev/null || not_installed Chromium
}

# browse STEP...: sets $lines to the values of the steps on page.html. See browser.py.
browse() {
    run -0 "$PYTHON" "$ROOT/tests/reports/browser.py" page.html "$@"
}

SECTIONS='all("main > [id]").map(part => part.id).join(" ")'
NAMES='texts("#tables tbody td:first-child").join(" ")'
TREE='texts(".lanes b").join(" ")'
