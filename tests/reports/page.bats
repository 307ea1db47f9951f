#!/usr/bin/env bats
# The HTML pages, in headless Chromium. browser.py also fails on any error, dialog or request.
# shellcheck source=records.bash
source "$BATS_TEST_DIRNAME/records.bash"

setup() {
    common_setup
    command -v chromium chromium-browser >/dev/null || skip "Chromium is not installed"
}

# browse STEP...: sets $lines to the values of the steps on page.html.
browse() {
    run -0 "$PYTHON" "$BATS_TEST_DIRNAME/browser.py" page.html "$@"
}

SECTIONS='all("main > [id]").map(part => part.id).join(" ")'
NAMES='texts("#tables tbody td:first-child").join(" ")'
TREE='texts(".lanes b").join(" ")'

@test "gaps come first, totals next, and the table sorts and filters" {
    {
        process_lines 1 cc9 5 && process_lines 2 cc10 1234567 && process_lines 3 ld 70
        process_lines 4 killed 0 | sed 1q
    } >in.jsonl
    pretally report --format html -o page.html in.jsonl
    browse "$SECTIONS" 'texts("#gaps li")[0].split(",")[0]' 'texts(".tile")[1]' "$NAMES" \
        'click("th button", "page-faults")' "$NAMES" 'click("th button", "exe")' "$NAMES" \
        'type("#tables .filter", "CC")' "$NAMES" \
        'all("#tables .share i").map(bar => Math.round(parseFloat(bar.style.width)))' \
        'click("#tables .tabs button", "process")' 'texts("#tables .count")[0]'
    assert_equal "$output" '"gaps totals tables timeline notes"
"1 incomplete"
"page-faults>1.23 M>1,234,642"
"cc10 ld cc9 killed"
"cc9 ld cc10 killed"
"cc9 cc10 killed ld"
"cc9 cc10"
[0,100]
"2 rows, filtered from 4"'
}

@test "the timeline is the tree: it folds, filters, zooms and tells of each program" {
    {
        process_lines 1 make 1 && process_lines 31 last 1 '.parent = "1"'
        process_lines 2 cc 1 '.parent = "1"' && process_lines 6 cc1 77 '.parent = "2"'
    } >in.jsonl
    pretally report --format html -o page.html in.jsonl
    browse "$TREE" 'all(".lanes .label").map(label => label.style.getPropertyValue("--depth"))' \
        'all(".stint").map(bar => bar.style.left + "+" + bar.style.width).join(" ")' \
        'mouse .lanes>:nth-child(3)>*>.stint 0.5' 'one(".tooltip").innerText.split("\n").slice(0, 6)' \
        'all(".fold")[1].click()' "$TREE" 'all(".fold")[1].click()' \
        'type("#timeline .filter", "cc1")' "$TREE" 'type("#timeline .filter", "")' \
        'mouse .overview 0.6 0.9' "$TREE" 'mouse .overview 0.5 0.5' "$TREE"
    assert_equal "$output" '"make cc cc1 last"
["0","1","2","1"]
"0%+25% 2.5%+25% 12.5%+25% 75%+25%"
["cc1 · pid 106 · status 0","cc1 cc1","start","5.00 ms","page-faults","77"]
"make cc last"
"make cc cc1"
"make last"
"make cc cc1 last"'
}

@test "names, arguments, hosts and notes stay text" {
    {
        hostile_lines
        process_lines 90 "${HOSTILE_NAMES[1]}" 0 '.host = .exe | .label = .exe' | sed 1q
        process_lines 91 $'a\e\u202eb' 1
    } >in.jsonl
    pretally report --format html -o page.html in.jsonl
    browse 'click("#tables .pager button", "More")' 'texts("#tables tbody td:first-child")' \
        'all("#tables .tabs button").forEach(tab => tab.click())' 'mouse .stint 0.5' \
        'all("img, body a[href^=http], script:not([id])").length' 'document.title' \
        'one("#gaps").textContent + one("header").textContent'
    assert_equal "$(jq -r '.[]' <<<"${lines[0]}")" \
        "$(printf '%s\n' "${HOSTILE_NAMES[@]}" 'a\x1b\xe2\x80\xaeb')"
    assert_equal "${lines[1]} ${lines[2]}" '1 "23 processes, 1 incomplete · pretally"'
    assert_equal "$(jq -r . <<<"${lines[3]}" | grep -oF "${HOSTILE_NAMES[1]}" | wc -l)" 2
}

@test "it follows the system into the dark, and fits a phone" {
    process_lines 1 cc 1 >in.jsonl
    pretally report --format html -o page.html in.jsonl
    is_dark='parseInt(getComputedStyle(document.body).backgroundColor.slice(4)) < 64'
    browse "$is_dark" "$SECTIONS"
    assert_equal "${lines[*]}" 'false "totals tables timeline notes"'
    run -0 "$PYTHON" "$BATS_TEST_DIRNAME/browser.py" --dark --size 390x800 page.html "$is_dark" \
        'document.documentElement.scrollWidth <= 390'
    assert_equal "${lines[*]}" "true true"
}

@test "100,000 processes in one chain make a small document, and all can be reached" {
    process_lines 1 step 1 '.parent = "PARENT"' | awk '{ line[NR] = $0 } END {
        for (n = 1; n <= 100000; n++) for (i = 1; i <= 2; i++) {
            text = line[i]
            at = index(text, "\"id\":\"1\"") + 5
            text = substr(text, 1, at) n substr(text, at + 2)
            if ((at = index(text, "PARENT")))
                text = substr(text, 1, at - 1) (n - 1) substr(text, at + 6)
            print text
        } }' | sed '/"id":"100000"/s/"step"/"end"/g' >in.jsonl
    pretally report --format html -o page.html in.jsonl
    browse 'click("#tables .tabs button", "process")' 'all("main *").length < 1000' \
        'texts("#tables .count")[0]' 'one(".viewport").scrollTop = 1e9; frame()' \
        'texts(".lanes b").at(-1)' 'type("#tables .filter", "end")' 'texts("#tables .count")[0]'
    assert_equal "${lines[*]}" 'true "1–12 of 100,000 rows" "end" "1 row, filtered from 100,000"'
}
