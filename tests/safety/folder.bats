#!/usr/bin/env bats
# The tool takes whatever is in the folder.
# shellcheck source=../lib/safety.bash
source "$BATS_TEST_DIRNAME/../lib/safety.bash"

# The folder starts with one good record, and ./spare holds another.
setup() {
    common_setup
    preloaded "$PROGRAMS/pages" 1000
    preloaded PRETALLY_DIR=other true
    mv other/* spare
    GOOD=$(event_total page-faults --strict)
}

# names WORDS: the report has the good record's count and these words; a merged file gives the same.
names() {
    run -0 timeout 60 pretally report
    assert_contains "$output" "$1"
    run -1 pretally report --strict
    assert_equal "$(report_value ".rows[] | select(.key.exe == \"pages\") | $FAULTS")" "$GOOD"
    pretally merge -o merged.jsonl pretally.out
    diff <(output_of pretally report --format json) <(output_of pretally report --format json merged.jsonl)
    rm -r merged.jsonl pretally.out/odd*
}

@test "empty, foreign and unreadable files are named" {
    touch pretally.out/odd
    names "odd is empty"
    echo "Dear diary" >pretally.out/odd
    names "odd is not a pretally record"
    cp /bin/true pretally.out/odd
    names "odd is not a pretally record"
    echo '{"name": "package"}' >pretally.out/odd
    names "odd is not a pretally record"
    iconv -t UTF-16 spare >pretally.out/odd
    names "odd is UTF-16"
    mkdir pretally.out/odd
    names "odd is a folder"
    ln -s nowhere pretally.out/odd
    names "odd cannot be opened"
    mkfifo pretally.out/odd
    names "odd "
    ln -s /dev/zero pretally.out/odd
    names "odd "
    touch pretally.out/$'odd\e[2J\xff'
    names "is empty"
}

@test "a file that is cut at any byte is a gap, and the rest is reported" {
    local size
    size=$(stat -c %s spare)
    for ((length = 1; length < size - 1; length += 23)); do
        head -c "$length" spare >pretally.out/odd
        run -1 pretally report --strict --format csv
        assert_contains "$output" ",$GOOD,"
    done
    head -c -20 spare >pretally.out/odd
    names "odd: line 2 is cut short"
    { head -c -20 spare && head -c 4096 /dev/zero; } >pretally.out/odd
    names "odd: line 2"
}

@test "the file of a process that still runs is named, and is whole afterwards" {
    mkfifo in out
    preloaded PRETALLY_INTERVAL=1 cat <in >out 3>&- &
    exec 7>in 8<out
    echo started >&7
    read -r _ <&8
    run -1 pretally report --strict
    assert_contains "$(grep 'still running' <<<"$output")" ": cat"
    exec 7>&-
    wait $!
    run -0 pretally report --strict
}

@test "a report does not show itself as still running" {
    # shellcheck disable=SC2016
    run -0 bash -c 'eval "$(pretally env -o job)"; /bin/true; pretally report --strict job; exit'
    assert_contains "$output" "1 process"
}

@test "lines past the limits on length and nesting are refused by name" {
    { printf '{"type":"note","text":"' && head -c 17M /dev/zero | tr '\0' a && echo '"}'; } >pretally.out/odd
    names "odd: line 1 is longer than 16 MiB"
    { printf '{"type":"note","deep":' && head -c 1M /dev/zero | tr '\0' '[' && echo; } >pretally.out/odd
    names "64"
    printf '{"type":"note","deep":%s%s}\n' "$(printf '[%.0s' {1..63})" "$(printf ']%.0s' {1..63})" >>pretally.out/pages.*
    run -0 pretally report --strict
}

@test "any bytes in names and arguments give valid JSON, and can be had back" {
    "$PYTHON" - "$SHIM" <<'END'
import glob, json, os, shutil, subprocess, sys

def original(text):
    return b"".join(bytes([ord(c) - 0xEF00]) if 0xEF80 <= ord(c) <= 0xEFFF else c.encode() for c in text)

name = b'./a"\\\n\xff'
shutil.copy("/bin/true", name)
arguments = [name, bytes(range(1, 256)), b"\xed\xa0\x80\xc0\xaf\xf4\x90\x80\x80", "é\uef80𝄞".encode(), b""]
odd = {b"LD_PRELOAD": os.fsencode(sys.argv[1]), b"PRETALLY_DIR": b"odd", b"PRETALLY_LABEL": name, b"PRETALLY_TEST": name}
subprocess.run(arguments, env=odd, check=True)
subprocess.run([name, "é".encode() * 50000], env=odd, check=True)
starts = [[json.loads(line) for line in open(path, encoding="utf-8")][0] for path in glob.glob(b"odd/*")]
assert arguments in [[original(text) for text in start["args"]] for start in starts]
report = subprocess.check_output("pretally report --strict --format json --by exe,label,test odd".split())
assert original(json.loads(report.decode())["rows"][0]["key"]["exe"]) == name[2:]
END
}

@test "a decimal comma changes no output that is meant for programs" {
    localedef -i de_DE -f ISO-8859-1 ./de_DE
    local german=(env LOCPATH="$PWD" LC_ALL=de_DE)
    assert_equal "$("${german[@]}" printf %.1f 1)" 1,0
    printf '[metrics]\nhalf = task-clock * 0.5\n' >metrics.ini
    "${german[@]}" pretally run -q -r 2 --stacks -- sh -c "sort /dev/null; $PROGRAMS/stacked left=10"
    for format in $(pretally report --format nonsense 2>&1 | sed -n 's/.*formats are //p' | tr -d ,); do
        [[ $format != @(text|markdown|html|perf) ]] || continue
        "${german[@]}" pretally report -c metrics.ini --format "$format" >"german.$format"
        pretally report -c metrics.ini --format "$format" >plain
        [[ -s plain ]]
        cmp plain "german.$format"
    done
    assert_equal "$(jq '.total.metrics.half > 0' german.json)" true
    [[ -s german.csv ]]
}
