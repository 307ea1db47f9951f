#!/usr/bin/env bats
# Finding one's way in the pages: links, the address, the keyboard, a phone, and figures that say
# what they are.
# shellcheck source=../lib/page.bash
source "$BATS_TEST_DIRNAME/../lib/page.bash"

ROWS='var rows = selector => all(selector).map(row => [...row.cells].slice(0, 4).map(cell => cell.textContent).join("|"))'
LONG=suite/a/very/long/path/that/many/tests/share/and/that/fills/the/widest/column/on/any/screen/test_a.py::test

# A runner with 5 faults of its own and 30 in the test "parse", whose cc starts cc1; then the test "link".
suite_lines() {
    process_lines 1 runner 35 | jq -c 'if .type == "reading" then
        (.reason = "test change" | .time_us = 500 | .counts[0].value = 5 | .vars.PRETALLY_TEST = "parse" | del(.status)),
        (.time_us = 40000) else . end'
    process_lines 2 cc 100 '.parent = "1" | .vars.PRETALLY_TEST = "parse"'
    process_lines 3 cc1 700 '.parent = "2" | .vars.PRETALLY_TEST = "parse"'
    process_lines 30 ld 60 '.parent = "1" | .vars.PRETALLY_TEST = "link"'
}

@test "a test leads to its programs and processes, a process to the tree, and Back returns" {
    suite_lines >in.jsonl
    pretally report --by test -o page.html in.jsonl
    browse "$ROWS" 'texts("#tables .tabs button")[0]' 'type("#timeline .filter", "link")' "$TREE" \
        'mouse td.name>a 0.5 0.5' 'texts("#scope code")' 'texts(".tile dd:first-of-type")[1]' \
        'rows("#tables :is(tbody, tfoot) tr")' "$TREE" \
        'click("#tables .tabs button", "process")' 'all("#tables tbody tr").map(row => row.cells[0].textContent + "=" + row.querySelector(".number").textContent)' \
        'click("#tables a", "103")' 'texts(".lanes [aria-selected=true] b")' 'document.activeElement.role' \
        'texts("#timeline .figures a")' 'back()' 'texts("#tables [aria-selected=true]")' 'back()' "$TREE" \
        'click("#tables .tabs button", "exe")' 'click("#tables a", "runner")' "$NAMES" \
        'click("#scope a", "Show everything")' "$TREE"
    assert_equal "$output" '"test or region"
"runner ld"
["parse"]
"830"
["cc1|1|700|84.3%","cc|1|100|12.0%","runner|1|30|3.6%","total|3|830|"]
"runner cc cc1"
["103=700","102=100","101=30"]
["cc1"]
"tree"
["cc1","parse"]
["process"]
"runner ld"
"parse (harness)"
"runner cc cc1 ld"'
}

@test "the tab, filter, order and zoom survive a reload, and a damaged address does no harm" {
    suite_lines >in.jsonl
    pretally report -o page.html in.jsonl
    state='[texts("#tables [aria-selected=true]"), texts("#tables tbody td:first-child"), texts(".lanes b"),
        all(".filter").map(box => box.value), one(".lifespan").style.width, texts(".axis span")[0]].join(" ")'
    browse "$state" 'click("#tables .tabs button", "process")' 'click("th button", "pid")' \
        'type("#tables .filter", "Parse")' 'type("#timeline .filter", "d")' 'mouse .overview 0.6 0.9' \
        "$state" reload "$state" \
        'location.hash = "in=test:gone&tables.tab=%&tables.sort=-x&timeline.zoom=99999999-0&timeline.process=x&at=("; frame()' \
        "$NAMES" 'location.hash = ""; frame()' "$state"
    assert_contains "${lines[1]}" '"process 101,102,103 runner,ld Parse,d '
    assert_equal "${lines[2]}" "${lines[1]}"
    assert_equal "${lines[3]}" '"cc1 cc ld runner"'
    assert_equal "${lines[4]}" "${lines[0]}"
}

@test "the keyboard reads, folds and zooms the tree, and a filter looks into folds" {
    suite_lines >in.jsonl
    for n in {41..52}; do process_lines "$n" "tool$n" 1 '.date_us = 1700000000035000'; done >>in.jsonl
    pretally report -o page.html in.jsonl
    first='texts(".lanes b").slice(0, 4).join(" ")'
    browse 'one("[aria-label=\"Next page\"]").focus()' 'keys Enter' "$NAMES" 'document.activeElement.ariaLabel' \
        'one("#timeline .filter").focus()' 'keys Tab ArrowDown ArrowDown ArrowRight' \
        'texts("#timeline .figures > b")' 'texts("#timeline .figures > span").find(text => text.startsWith("page-faults"))' \
        'keys ArrowLeft ArrowLeft' "$first" 'document.activeElement.role' \
        'type("#timeline .filter", "cc1")' "$TREE" 'type("#timeline .filter", "")' "$first" \
        'var zoom = () => settled().then(() => new URLSearchParams(location.hash.slice(1)).get("timeline.zoom") ?? "")' \
        'keys ArrowRight Enter' "$TREE" 'zoom()' 'keys + Shift+ArrowRight' 'zoom()' 'keys 0' 'zoom()'
    assert_equal "$output" '"tool49 tool50 tool51 tool52"
"Next page"
["cc1 · pid 103 · status 0"]
"page-faults 700"
"runner cc ld tool41"
"tree"
"runner cc cc1"
"runner cc ld tool41"
"runner cc cc1"
"1000-11000"
"4750-9750"
""'
}

@test "long names keep their end, and on a phone a tap shows a tooltip that fits" {
    for n in 1 2; do
        process_lines $n "app$n" $n ".vars.PRETALLY_TEST = \"${LONG}_$n\" | .args = [\"$LONG\", \"$LONG\"]"
    done >in.jsonl
    pretally report --by test -o page.html in.jsonl
    # Whether its first and its last letter are in sight.
    ends='var cell = one("#tables .clipped"), text = cell.firstChild.firstChild, box = cell.getBoundingClientRect();
        [0, text.length - 1].map(at => {
            const range = new Range();
            range.setStart(text, at), range.setEnd(text, at + 1);
            const letter = range.getBoundingClientRect();
            return letter.left >= box.left - 1 && letter.right <= Math.min(box.right + 1, innerWidth);
        })'
    browse 'size 1920x900' "$ends" 'size 390x800' reload "$ends" 'document.documentElement.scrollWidth <= 390' \
        'all(".fixed .lane > *").every(part => part.scrollWidth <= part.clientWidth && part.scrollHeight <= part.parentNode.clientHeight)' \
        'tap .lifespan 0.9' 'var tip = one(".tooltip").getBoundingClientRect(); tip.width > 100 && tip.left >= 0 && tip.right <= 390' \
        'texts("#timeline .figures > b")' 'tap h1 0.5' 'one(".tooltip").hidden' \
        'one("#tables .filter").focus()' 'one("#tables th:last-child button").focus()' 'keys Tab' "$ends"
    assert_equal "${lines[*]}" '[false,true] [false,true] true true true ["app1 · pid 101 · status 0"] true [true,true]'
    local ticks='frame().then(frame).then(() => texts(".fixed .lane .axis span"))'
    browse 'size 1920x900' reload "$ticks" 'size 390x800' "$ticks" reload "$ticks"
    [[ ${lines[0]} != "${lines[2]}" ]]
    assert_equal "${lines[1]}" "${lines[2]}"
}

@test "on a phone, the first number of the hot code is in sight" {
    sampled_lines --repeats 1 'libwith_a_long_name.so.1/a_function_with_a_very_long_name_indeed=50' >in.jsonl
    pretally report -o page.html in.jsonl
    local seen='one("#symbols td.number").getBoundingClientRect().right <= innerWidth'
    browse 'size 390x800' reload "$seen"
    assert_equal "$output" true
}

@test "the total follows the filter, and with repeats each figure says what it is" {
    for repeat in 1 2; do
        process_lines "1$repeat" cc1 $((100 * repeat)) ".repeat = $repeat"
        process_lines "2$repeat" cc2 50 ".repeat = $repeat" | sed 's/"time_us":10000/"time_us":52865/'
        process_lines "3$repeat" ld 200 ".repeat = $repeat"
    done >in.jsonl
    pretally report -o page.html in.jsonl
    browse "$ROWS" 'texts("#tables th small")' 'texts(".tile .remark")[1]' 'texts("#tables tbody td:last-child")' \
        'type("#tables .filter", "cc")' 'rows("#tables tfoot tr")' 'texts("#tables tfoot td:last-child")[0]' \
        'click("#tables .tabs button", "process")' 'texts("#tables .hint")[0].split(":")[0]'
    assert_equal "$output" '["sum of 2","mean of 2","mean of 2"]
"±12.5% · mean of 2"
["10.00 ms±0.0%","10.00 ms±0.0%","52.87 ms±0.0%"]
["total of matches|–|200|50.0%","total of all|6|400±12.5%|"]
"–"
"These are not means"'
}

@test "a failed command is said at the top, with or without run" {
    run -3 pretally run -q -o new -r 2 -- sh -c 'exit 3'
    pretally report -o page.html new
    browse 'one("header + *").textContent'
    assert_equal "$output" "\"The command failed with status 3 in repeat 1 (2 of 2 repeats failed): sh -c 'exit 3'\""
    { process_lines 1 make 1 && process_lines 2 cc 1 '.parent = "1"'; } | sed 's/"status":0/"status":2/' >in.jsonl
    pretally report -o page.html in.jsonl
    browse 'texts("header + * p")'
    assert_equal "$output" '["A command failed with status 2: make make"]'
}

@test "weight has the unit of its event, and unknown code its reason" {
    sampled_lines --repeats 1 --event cycles a=50 'libx.so/?=5' >in.jsonl
    pretally report -o page.html in.jsonl
    browse 'texts("#symbols th button")[4]' 'texts("#symbols tbody td:first-child")[1].split(";")[0]'
    assert_equal "${lines[*]}" '"weight (cycles)" "(unknown)in binaries without symbols"'
}

@test "a row of a comparison leads to its programs and hot code, and no change reads as -0.0%" {
    sampled_lines a=50 b=20 >base
    sampled_lines a=50 b=20 c=60 >new
    for repeat in {1..8}; do
        process_lines "9$repeat" steady 100000 ".run = \"1\" | .repeat = $repeat" | tee -a base |
            sed 's/"value":100000/"value":99999/' >>new
    done
    run -1 pretally compare -e cpu_ns,page-faults -o page.html base new
    browse '/[-−]0\.0%/.test(one("main").innerText)' 'texts("#changes td.change").includes("0.0%")' \
        'click("#changes a", "app")' reload "$SECTIONS" \
        'texts("#programs tbody td:first-child")' 'texts("#functions tbody tr:first-child td").slice(0, 3)' \
        'parseFloat(one("#functions tbody td:last-child").textContent)'
    assert_equal "${lines[*]:0:2}" 'false true'
    assert_contains "${lines[2]}" 'scope changes programs functions'
    assert_equal "${lines[*]:3:2}" '["app"] ["c","app","0"]'
    assert_between "${lines[5]%.*}" 52 68
}

# in_test NUMBER NAME EXE: gives what sampled_lines wrote a test, a program, and ids of its own.
in_test() {
    jq -c --arg n "$1" --arg test "$2" --arg exe "$3" '.id = $n + .id[1:]
        | if .type == "start" then .vars.PRETALLY_TEST = $test | .exe = $exe else . end'
}

@test "every row of a comparison leads to its programs and hot code, on the sides that have it" {
    sampled_lines a=50 b=20 | in_test 1 steady app | tee base >new
    sampled_lines c=10 | in_test 2 steady helper | tee -a base >>new
    sampled_lines d=40 e=60 | in_test 3 faster app >>base
    sampled_lines d=40 | in_test 3 faster app >>new
    sampled_lines f=30 | in_test 4 gone old >>base
    sampled_lines g=20 | in_test 5 added young >>new
    # Each name, with its milliseconds in BASE and NEW to the nearest ten.
    lists='["programs", "functions"].map(id => all("#" + id + " tbody tr").map(row => row.cells[0].textContent + "="
        + [...row.querySelectorAll(".number")].slice(0, 2).map(cell => 10 * Math.round(parseFloat(cell.textContent) / 10)))).flat().join(" ")'
    run -1 pretally compare -e cpu_ns -o page.html base new
    browse 'texts("#changes .verdict").join(" ")' "$SECTIONS" 'click("#changes a", "steady")' "$lists" 'back()' \
        'click("#changes a", "faster")' reload "$lists" 'back()' 'click("#changes a", "gone")' "$lists" 'back()' \
        'click("#changes a", "added")' "$lists"
    assert_equal "$output" '"missing same better new"
"totals changes"
"app=70,70 helper=10,10 a=50,50 b=20,20 c=10,10"
"app=100,40 e=60,0 d=40,40"
"old=30,0 f=30,0"
"young=0,20 g=0,20"'
    # Samples cannot divide wall time, so the functions are shown by CPU time.
    run -1 pretally compare -e wall_ns -o page.html base new
    browse 'click("#changes a", "faster")' "$lists" 'texts(":is(#programs, #functions) .below .hint").map(hint => hint.split(" in ")[0])'
    assert_equal "${lines[*]}" '"app=100,40 e=60,0 d=40,40" ["wall time","CPU time"]'
}

@test "the lists in a large comparison's rows are cut and say so, but not those of a worse row" {
    sampled_lines --repeats 1 f{1..120}=8 | in_test 1 TEST app | jq -c '.id = "ID"' >template
    awk '{ lines = lines $0 "\n" } END { for (n = 1; n <= 1250; n++) {
        text = lines; gsub(/"ID"/, "\"" n "\"", text); sub(/"TEST"/, "\"t" n "\"", text); printf "%s", text } }' template >base
    sed '/"id":"7"/s/"value":960/"value":1960/' base >new
    run -1 pretally compare -e instructions -o page.html base new
    cut='texts("#functions .below .hint")[0].split("; ").pop()'
    browse 'click("#changes a", "t7")' "$cut" 'back()' 'click("#changes a", "t1")' "$cut"
    # 100,000 entries, less 1,250 programs and the worse row's 100, are 78 for each of 1,249 rows.
    assert_equal "${lines[*]}" '"the largest 100 of 120" "the largest 78 of 120"'
}
