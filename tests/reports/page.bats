#!/usr/bin/env bats
# The HTML pages, in headless Chromium. browser.py also fails on any error, dialog or request.
# shellcheck source=../lib/page.bash
source "$BATS_TEST_DIRNAME/../lib/page.bash"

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

@test "a job that left no number at all still has a page" {
    process_lines 1 killed 0 | sed 1q >in.jsonl
    pretally report --format html -o page.html in.jsonl
    browse "$SECTIONS" "$TREE"
    assert_equal "${lines[*]}" '"gaps totals tables timeline notes" "killed"'
}

@test "a time is not shown as 0 beside a far longer one, and a cut table says so" {
    { process_lines 1 long 2 | sed 's/"time_us":10000/&0000/' && process_lines 2 brief 1 '.time_us = 9000'; } >in.jsonl
    process_lines 3 cheap 0 >>in.jsonl
    pretally report --format html --top 2 -o page.html in.jsonl
    browse 'texts("#tables tbody td:last-child")' 'texts("#tables .hint")[0].split(";")[0]'
    assert_equal "${lines[*]}" '["100.00 s","1.00 ms"] "The first 2 of 3 rows"'
}

@test "the page says that arguments can hold secrets" {
    process_lines 1 cc 1 >in.jsonl
    pretally report --format html -o page.html in.jsonl
    browse 'one("main").innerText'
    assert_contains "$output" "arguments can hold secrets"
}

@test "the timeline is the tree: it folds, filters, zooms and tells of each program" {
    {
        process_lines 1 make 1 && process_lines 31 last 1 '.parent = "1"'
        process_lines 2 cc 1 '.parent = "1"' && process_lines 6 cc1 77 '.parent = "2"'
    } >in.jsonl
    pretally report --format html -o page.html in.jsonl
    browse "$TREE" 'all(".lanes .label").map(label => label.style.getPropertyValue("--depth"))' \
        'all(".lifespan").map(bar => bar.style.left + "+" + bar.style.width).join(" ")' \
        'mouse .lanes>:nth-child(3)>*>.lifespan 0.5' 'one(".tooltip").innerText.split("\n").slice(0, 6)' \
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
        process_lines 91 $'a\e\xe2\x80\xae'b 1
    } >in.jsonl
    pretally report --format html -o page.html in.jsonl
    browse 'click("#tables .pager button", "More")' 'texts("#tables tbody td:first-child")' \
        'all("#tables .tabs button").forEach(tab => tab.click())' 'mouse .lifespan 0.5' \
        'all("img, body a[href^=http], script:not([id])").length' 'document.title' \
        'one("#gaps").textContent + one("header").textContent'
    assert_equal "$(jq -r '.[]' <<<"${lines[0]}")" \
        "$(printf '%s\n' "${HOSTILE_NAMES[@]}" 'a\x1b\xe2\x80\xaeb')"
    assert_equal "${lines[1]} ${lines[2]}" '1 "23 processes, 1 incomplete · pretally"'
    assert_equal "$(jq -r . <<<"${lines[3]}" | grep -oF "${HOSTILE_NAMES[1]}" | wc -l)" 2
}

@test "it follows the system into the dark" {
    process_lines 1 cc 1 >in.jsonl
    pretally report --format html -o page.html in.jsonl
    is_dark='parseInt(getComputedStyle(document.body).backgroundColor.slice(4)) < 64'
    browse "$is_dark" "$SECTIONS"
    assert_equal "${lines[*]}" 'false "totals tables timeline notes"'
    run -0 "$PYTHON" "$BATS_TEST_DIRNAME/browser.py" --dark page.html "$is_dark"
    assert_equal "$output" true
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

@test "the heat map has every CPU, in the levels that tell something" {
    process_lines 1 cc 40 '.split = "cpu"' | jq -c 'if .type == "start" then .,
        (range(8) | {type: "topology", host: "alpha", cpu: ., socket: (. / 4 | floor), core: .,
            cluster: (. / 2 | floor), node: (. / 4 | floor)})
        else (.cpu = 1 | .counts[0].value = 10), (.cpu = 6 | .counts[0].value = 30), . end' >in.jsonl
    pretally report --format html -o page.html in.jsonl
    browse "$SECTIONS" 'texts(".cpu > :last-child").join(" ")' 'texts(".caption span").slice(0, 6)' \
        'all(".cpu").map(tile => parseInt(tile.style.getPropertyValue("--heat")))' \
        'one(".map > .members").focus()' 'keys ArrowRight' 'texts(".tooltip dd")[1]'
    assert_equal "$output" '"totals tables timeline topology notes"
"none 10 none none none none 30 none"
["socket S0","25.0%","cluster S0-D0-CLS0","25.0%","cluster S0-D0-CLS1","0.0%"]
[0,33,0,0,0,0,100,0]
"10"'
}

@test "intervals are charted, stacked by program" {
    for program in "1 cc 900" "2 ld 700"; do
        # shellcheck disable=SC2086
        process_lines $program '.interval_ms = 5 | .date_us = 1000 | .epoch_us = 1000'
    done | jq -c 'if .type == "reading" then
        (.reason = "interval" | .time_us = 5000 | .counts[0].value = 600), .time_us = 9000
        else . end' >in.jsonl
    pretally report --format html -o page.html in.jsonl
    browse "$SECTIONS" 'texts("figcaption")' 'all(".chart path").length' 'mouse .chart>svg 0.75' \
        'one(".tooltip").innerText.split("\n").join(" ")' 'one(".chart svg").focus()' 'keys End ArrowLeft' \
        'texts(".tooltip dd")'
    assert_equal "$output" '"totals tables timeline intervals notes"
["page-faults in each 5 ms"]
2
"5.00 ms to 10.00 ms cc 300 ld 100 total 400"
["600","600","1,200"]'
}

@test "the intervals that a late reading spans are shaded, and get no bar" {
    process_lines 1 cc 900 '.interval_ms = 5 | .date_us = 1000 | .epoch_us = 1000' |
        jq -c 'if .type == "reading" then
            (.reason = "interval" | .time_us = 5000 | .counts[0].value = 600), .time_us = 15000
            else . end' >in.jsonl
    pretally report --format html -o page.html in.jsonl
    browse 'texts("figcaption")' 'one(".chart .lacking").getBBox().width' 'mouse .chart>svg 0.9' \
        'one(".tooltip").innerText.split("\n").join(" ")'
    assert_equal "$output" '["page-faults in each 5 ms; shaded where counts are missing"]
2
"10.00 ms to 15.00 ms at least 0"'
}

@test "hot symbols are those of the report" {
    pretally run -q --sample=cpu-clock -- "$PROGRAMS/pages" 30000
    pretally report --format html -o page.html
    browse 'texts("#symbols tbody td:first-child .clipped").slice(0, 3)' 'texts("#symbols .tabs button")'
    assert_equal "${lines[0]}" "$(report_value '[.rows[:3][].key.symbol // "(unknown)"]' --by symbol)"
    assert_equal "${lines[1]}" '["symbol","line"]'
}

@test "a comparison draws each change within its interval, and keeps names as text" {
    for repeat in 1 2 3; do
        process_lines "1$repeat" "${HOSTILE_NAMES[0]}" $((1000 + repeat)) ".repeat = $repeat" >>base
        process_lines "1$repeat" "${HOSTILE_NAMES[0]}" $((1500 + repeat * 20)) ".repeat = $repeat" >>new
        process_lines "2$repeat" steady 500 ".repeat = $repeat" | tee -a base >>new
    done
    run -1 pretally compare --format html -o page.html base new
    browse 'texts("tbody tr:first-child td").slice(0, 6)' 'texts(".tile")' 'all("img").length' \
        'texts(".facts span").filter(text => text.startsWith("geometric"))' \
        'var box = name => one(".plot ." + name).getBoundingClientRect();
        box("allowed").right < box("interval").left && box("interval").left < box("mean").left &&
            box("mean").right < box("interval").right'
    assert_equal "$output" '["<img src=x onerror=alert(1)>","page-faults","worse","1,002","1,540","+53.7%"]
["worse1in all","same3in all"]
0
["geometric mean: page-faults +24.0%, wall_ns +0.0%"]
true'
}

@test "the processes of a cluster job have their host and rank, and the peak counts brief ones" {
    {
        process_lines 1 mpirun 1 | sed 's/"time_us":10000/&0000/'
        process_lines 2 app 3 '.parent = "1" | .vars.PMI_RANK = "0"'
        process_lines 3 app 2 '.parent = "1" | .vars.PMI_RANK = "1" | .host = "beta"'
    } >in.jsonl
    pretally report --format html -o page.html in.jsonl
    browse 'texts(".lanes .label")' 'texts("#timeline .tall b")' \
        'type("#timeline .filter", "beta")' "$TREE" 'click("#tables .tabs button", "process")' \
        'texts("#tables tbody tr:first-child .name")'
    assert_equal "$output" '["mpirunhost alpha · mpirun","apprank 0 · app","apphost beta · rank 1 · app"]
["Up to 2 at work at once"]
"mpirun app"
["102","app","app","alpha","0","app app"]'
}

@test "a build has a tab of inputs, and its tree shows each one's file and who really works" {
    two_job_lines >in.jsonl
    pretally report --format html -o page.html in.jsonl
    # The heights of the strip's two areas in step 100 of 400, under two jobs, and 300, under sleep.
    # shellcheck disable=SC2016
    local heights='all(".overview path").map(path => [101, 301].map(end =>
        (1 - path.getAttribute("d").match(`V([^VH]+)H${end}V`)[1]).toFixed(1)))'
    browse 'texts(".lanes .label")' 'texts("#timeline .tall b")' "$heights" \
        'all(".lifespan").map(bar => bar.style.getPropertyValue("--busy")).join(" ")' \
        'mouse .lanes>:nth-child(3)>*>.lifespan 0.5' 'one(".tooltip").innerText.split("\n")[0]' \
        'click("#tables .tabs button", "input")' "$NAMES"
    assert_equal "$output" '["make-j2","cca.c","cc1a.c","gentables","sleep0.3"]
["Up to 2 at work at once"]
[["1.0","0.5"],["1.0","0.0"]]
"0% 0% 100% 100% 0%"
"cc1 a.c · pid 103 · status 0"
"(other) a.c"'
}

@test "a long command keeps its end, where the file is" {
    process_lines 1 tool 1 '.args = ["tool", "--" + "漢" * 300, "last.txt"]' >in.jsonl
    pretally report --format html -o page.html in.jsonl
    browse 'mouse .lifespan 0.5' 'one(".tooltip").innerText.split("\n")[1].replace(/漢+/g, "漢")'
    assert_equal "$output" '"tool --漢...漢 last.txt"'
}

@test "ranks have a balance for each test" {
    for rank in 0 1; do
        process_lines "1$rank" app $((100 + 200 * rank)) ".vars = {PRETALLY_TEST: \"<b>\", PMI_RANK: \"$rank\"}"
    done >in.jsonl
    pretally report --format html -o page.html in.jsonl
    browse 'texts("#balance tbody td")' 'one("#balance .interval").style.left.slice(0, 4)'
    assert_equal "${lines[*]}" '["<b>","2","100","200","300","","50.0%","1"] "33.3"'
}

@test "a comparison has the causes under their row, as text" {
    sampled_lines a=50 >base
    sampled_lines a=50 "app/${HOSTILE_NAMES[0]}=50" >new
    run -1 pretally compare -e cpu_ns -o page.html base new
    browse 'texts("tbody tr:first-child + .details code")[0]' 'all("img").length' \
        'texts(".causes .number")[0]'
    assert_equal "${lines[0]}" "\"${HOSTILE_NAMES[0]} at a.c:8192 in app, no samples in BASE\""
    assert_equal "${lines[1]}" 0
    assert_contains "${lines[2]}" "% of the rise"
}
