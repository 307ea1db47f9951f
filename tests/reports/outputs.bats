#!/usr/bin/env bats
# No command destroys what is stored where it is told to write.
# shellcheck source=../lib/records.bash disable=SC2016
source "$BATS_TEST_DIRNAME/../lib/records.bash"

WRITERS=(report compare merge stat hpmcount)

setup() {
    common_setup
    pretally run -q -o ls -- ls >/dev/null
    pretally run -q -o true -- true
    pretally merge -o ls.jsonl ls
}

# write_with WRITER FILE. Those that run a command leave the file `ran`.
write_with() {
    case $1 in
    report | merge) pretally "$1" -o "$2" true ;;
    compare) pretally compare -o "$2" true true ;;
    stat) pretally stat -o "$2" -- touch ran ;;
    append) pretally stat --append -o "$2" -- touch ran ;;
    hpmcount) hpmcount -o "$2" touch ran ;;
    esac
}

# assert_spared FILE MESSAGE WRITER...
assert_spared() {
    local writer before
    before=$(cksum <"$1")
    for writer in "${@:3}"; do
        run -2 write_with "$writer" "$1"
        assert_contains "$output" "$1 $2"
        assert_equal "$(cksum <"$1")" "$before"
    done
    [[ ! -e ran ]]
}

exes_of() {
    report_value '[.rows[].key.exe] | sort | join(" ")' --strict "$@"
}

@test "records are spared by every writer, however they are stored" {
    cp ls/ls.* plain
    { printf '\xEF\xBB\xBF' && cat plain; } >marked
    jq . ls.jsonl >pretty
    jq -s . plain >array
    jq -cS . plain >sorted
    iconv -t UTF-16 plain >wide
    ln -s plain link
    for file in plain marked pretty array sorted wide link; do
        assert_spared $file "holds records" "${WRITERS[@]}" append
    done
    head -c 20 plain >torn
    assert_spared torn "starts as records do" "${WRITERS[@]}"
    gzip <plain >packed
    tar -cf bundle ls
    "$PYTHON" -m zipfile -c zipped ls
    for file in packed bundle zipped; do
        assert_spared $file "is a packed file" "${WRITERS[@]}"
    done
    assert_spared ls.jsonl "holds records" report compare stat append hpmcount
}

@test "a read-only file is spared, even by root" {
    echo mine >notes
    chmod a-w notes ls.jsonl
    assert_spared notes "is read-only" "${WRITERS[@]}" append
    assert_spared ls.jsonl "is read-only" merge
}

@test "an ordinary file is replaced, behind its link, and stays private" {
    ln -s target link
    for writer in "${WRITERS[@]}"; do
        install -m 600 <(echo old) target
        write_with "$writer" link
        [[ -L link && -s target ]]
        assert_equal "$(stat -c %a target) $(grep -cx old target)" "600 0"
        rm target
        write_with "$writer" link
        [[ -L link && -s target ]]
    done
}

@test "a descriptor is written where it stands, and the log behind it is kept" {
    ln -s /dev/stderr link
    for writer in "${WRITERS[@]}"; do
        for name in /dev/stdout /dev/stderr /dev/fd/7 /proc/self/fd/7 link; do
            { echo before && write_with "$writer" $name && echo after; } >log 2>&1 7>&1
            assert_equal "$(sed -n '1p;$p' log | xargs)" "before after"
            assert_between "$(wc -l <log)" 5 100
        done
        echo before >log
        { write_with "$writer" "/proc/$BASHPID/fd/7"; } 7>>log
        assert_equal "$(head -1 log)" before
        assert_between "$(wc -l <log)" 4 100
    done
    [[ ! -e link.records ]]
}

@test "a descriptor that is closed or only for reading is refused" {
    echo mine >input
    for writer in "${WRITERS[@]}"; do
        run -2 write_with "$writer" /dev/stdin <input
        run -2 write_with "$writer" /dev/fd/77
        assert_contains "$output" "descriptor 77 is not open for writing"
    done
    assert_equal "$(<input)" mine
    [[ ! -e ran ]]
}

@test "merge keeps each merged file that it replaces, and says where" {
    mkdir nodes
    cp ls.jsonl nodes/node1.jsonl
    pretally merge -o nodes/node2.jsonl true
    run -0 pretally merge -o nodes/node*.jsonl
    assert_contains "$output" "kept the replaced file as nodes/node1.jsonl.~1~"
    run -0 pretally merge -o nodes/node*.jsonl
    assert_contains "$output" "node1.jsonl.~2~"
    cmp ls.jsonl nodes/node1.jsonl.~1~
    assert_equal "$(exes_of nodes/node1.jsonl.~1~)" ls
    # Or a refreshed baseline would be mixed with the old one.
    assert_equal "$(exes_of nodes)" true

    { printf '\xEF\xBB\xBF' && cat ls.jsonl; } >marked
    pretally merge -o marked true
    assert_equal "$(exes_of marked), $(exes_of marked.~1~)" "true, ls"
}

@test "merge keeps no copy of a file that it only adds to" {
    pretally merge -o ls.jsonl ls.jsonl true
    assert_equal "$(echo ls.jsonl*): $(exes_of ls.jsonl)" "ls.jsonl: ls true"
}

@test "a merge that fails replaces nothing" {
    echo junk >true/junk
    mkdir empty
    run -1 pretally merge --strict -o ls.jsonl true
    assert_contains "$output" "left ls.jsonl as it was"
    run -2 pretally merge -o ls.jsonl empty
    run -2 pretally merge -o ls.jsonl true absent
    assert_equal "$(echo ls.jsonl*): $(exes_of ls.jsonl)" "ls.jsonl: ls"
    run -1 pretally merge --strict -o new.jsonl true
    assert_equal "$(report_value '.rows[].key.exe' new.jsonl)" true
}
