#!/usr/bin/env bats
# The flame graphs of the pages, in headless Chromium.
# shellcheck source=../lib/page.bash
source "$BATS_TEST_DIRNAME/../lib/page.bash"

# The names of the frames at a depth; the width of a frame, in percent; and a figure of the current one.
FRAMES='var level = depth => all(".frame").filter(frame => frame.style.top === 20 * depth + "px")
        .map(frame => frame.firstChild?.textContent).join(" ");
    var named = name => all(".frame").find(frame => frame.firstChild?.textContent === name);
    var width = name => Math.round(parseFloat(named(name).style.width));
    var figure = name => all("#flames .figures span").find(span => span.textContent.startsWith(name)).lastChild.textContent'

samples_of() {
    report_value "[.rows[] | select(.key.symbol == \"$1\").$2] | add" --by symbol "${@:3}"
}

@test "the graph has the report's stacks, and searches, zooms and turns over by mouse and by keys" {
    sampled_lines --repeats 1 'main;parse;copy=500' 'main;print;copy=200' 'main;print=100' \
        "main;walk;walk;walk;${HOSTILE_NAMES[0]}=150" >in.jsonl
    pretally report -o page.html in.jsonl
    browse "$FRAMES" '[0, 1, 2, 3, 4].map(level)' 'named("print").click()' 'figure("samples")' 'level(4)' \
        'type("#flames .filter", "WALK")' 'texts("#flames [role=status]")[0]' reload "$FRAMES" \
        '[level(3), one("#flames .filter").value]' \
        'one(".flames").focus()' 'keys Escape ArrowDown ArrowDown ArrowDown ArrowRight ArrowRight Enter' \
        '[level(3), level(6), all(".found").length, all("img").length]' \
        'click("#flames .tabs button", "bottom-up")' 'named("copy").click()' '[level(1), level(2), figure("samples")]' \
        'click("#symbols a", "parse")' 'texts(".found span")' \
        'click("#symbols a", "copy")' '[texts("#flames [aria-selected=true]")[0], level(1).split(" ")[0], texts(".found span")]' \
        'texts("#symbols tbody tr:first-child td")[3]'
    local walk copy
    walk=$(jq -n "$(samples_of walk total_samples in.jsonl) * 1000 / $(samples_of main total_samples in.jsonl) | round / 10")
    copy=$(samples_of copy samples in.jsonl)
    assert_equal "$output" '["all","app","main","parse print walk","copy copy walk"]
"'"$(samples_of print total_samples in.jsonl)"'"
"copy"
"1 function: '"$(printf %.1f "$walk")"'% of the total"
["print","WALK"]
["walk","<img src=x onerror=alert(1)>",3,0]
["copy","parse print","'"$copy"'"]
["parse"]
["bottom-up","copy",["copy"]]
"'"$copy"'.00 ms"'
}

@test "the graph and the hot code are of one test, program or thread when it is picked" {
    LD_LIBRARY_PATH=$PROGRAMS pretally run -q --stacks --sample=cpu-clock:u -- \
        "$PROGRAMS/stacked" left=60 threaded=60
    pretally report --by test -o page.html
    local left
    left=$(report_value '[.rows[] | select(.key.test == "left").samples] | add' --by test,symbol)
    browse "$FRAMES" '[!!named("left"), !!named("in_thread")]' \
        'pick("select[aria-label=test]", "left")' '[!!named("left"), !!named("in_thread"), figure("samples")]' \
        'pick("select[aria-label=test]", "threaded")' 'pick("select[aria-label=test]", "")' \
        'all("select[aria-label=thread] option").slice(1).map(({value}) => {
            pick("select[aria-label=thread]", value);
            return !!named("left") + " " + !!named("in_thread");
        }).sort()' \
        'click("#tables a", "left")' '[!!named("left"), !!named("in_thread"), figure("samples")]' \
        'texts("#symbols tbody td:first-child")[0]' 'texts("#symbols tfoot .number")[1]'
    assert_equal "$output" '[true,true]
[true,false,"'"$left"'"]
["false true","true false"]
[true,false,"'"$left"'"]
"spin"
"'"$left"'"'
}

@test "a tenfold rise is a factor on the page, as in the text" {
    sampled_lines copy=10 >base
    sampled_lines copy=260 >new
    run -1 pretally compare -e cpu_ns -o page.html base new
    browse 'texts("td.change")[0]'
    [[ $output == '"2'[56].?'x"' ]]
}

@test "the differential graph is red where NEW gained, and has the widths of either side" {
    sampled_lines 'main;parse;copy=100' 'main;print;copy=20' 'main;old=30' >base
    sampled_lines 'main;parse;copy=100' 'main;print;copy=120' >new
    run -1 pretally compare -e cpu_ns -o page.html base new
    browse "$FRAMES" 'texts(".callers code")' 'level(2)' 'named("print").style.getPropertyValue("--fill").includes("--gained")' \
        'click("#flames .tabs button", "of BASE")' 'level(2)' 'named("old").style.getPropertyValue("--fill").includes("--lost")' \
        'named("print").click()' 'Math.round(parseFloat(figure("change")))' 'Math.round(parseFloat(figure("BASE")))'
    assert_equal "${lines[*]:0:5}" '["print ‹ main"] "print parse" true "parse old print" true'
    assert_between "${lines[5]}" 88 112
    assert_between "${lines[6]}" 15 25
}
