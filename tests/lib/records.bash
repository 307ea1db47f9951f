# Records with known numbers, for the tests of the formats.
# shellcheck source=common.bash disable=SC2034
source "$(dirname "${BASH_SOURCE[0]}")/common.bash"

# Each of these would act somewhere, if it were not kept as text.
# shellcheck disable=SC2016
HOSTILE_NAMES=('<img src=x onerror=alert(1)>' '</script><script>document.title="ran"</script>'
    '<!--<script>' '=1+1' '@octocat' '+SUM(A1)' '-2' ' =A1' 'a|b\|c' '`x`@y`` |' '**bold** _it_'
    '[link](http://example.invalid)' 'www.example.invalid' ':smile:' '#12' '$x$' '~~gone~~' '&amp;'
    'say "hi", then; =go' '__proto__' '漢字')

# process_lines NUMBER EXE FAULTS [JQ FILTER FOR THE START]: it runs from NUMBER ms, for 10 ms.
process_lines() {
    jq -nc --argjson n "$1" --arg exe "$2" --argjson faults "$3" '
        {id: ($n | tostring), program: 0} as $who
        | ({type: "start"} + $who + {version: 1, pid: (100 + $n), exe: $exe, args: [$exe, $exe],
            host: "alpha", date_us: (1700000000000000 + $n * 1000), time_us: 0,
            events: [{event: "page-faults"}, {event: "cycles", status: "not supported"}]}
          | '"${4:-.}"'),
          {type: "reading"} + $who + {reason: "exit", status: 0, time_us: 10000,
            counts: [{event: "page-faults", value: $faults, enabled_ns: 5, running_ns: 5}]}'
}

# timed_lines NUMBER PARENT COMMAND BEGIN END CPU [JQ FILTER FOR THE START]: the times are in ms.
timed_lines() {
    process_lines "$1" "${3%% *}" 1 ".parent = \"$2\" | .args = (\"$3\" | split(\" \"))
        | .date_us = 1700000000000000 + $4 * 1000 | ${7:-.}" |
        jq -c "if .type == \"reading\" then .time_us = ($5 - $4) * 1000
            | .counts[0] += {enabled_ns: ($6 * 1000000), running_ns: ($6 * 1000000)} else . end"
}

# make starts two jobs at 50 ms. When the longer one has ended, it waits for a sleep.
two_job_lines() {
    timed_lines 1 0 "make -j2" 0 750 1
    timed_lines 2 1 "cc -c a.c" 50 450 1
    timed_lines 3 2 "cc1 a.c" 60 450 390
    timed_lines 4 1 "gen tables" 50 250 200
    timed_lines 5 1 "sleep 0.3" 450 750 0.1
}

# In the order of HOSTILE_NAMES, when sorted by cost.
hostile_lines() {
    local i
    for i in "${!HOSTILE_NAMES[@]}"; do
        process_lines $((i + 1)) "${HOSTILE_NAMES[i]}" $((1000 - i))
    done
}

# help_list by|format: the values that `report --help` lists for the option.
# shellcheck disable=SC2016
help_list() {
    output_of pretally report --help | output_of awk -v option="--$1" '/^ +(-., )?--/ { inside = $1 == option; $1 = $2 = "" }
        inside' | sed -E 's/\([^)]*\)|\[[^]]*\]|,/ /g'
}

# sampled_lines ARGUMENT...: see sampled_records.py.
sampled_lines() {
    "$PYTHON" "$ROOT/tests/lib/sampled_records.py" "$@"
}
