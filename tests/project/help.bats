#!/usr/bin/env bats
# --help, and what is made from it: the man pages and bash completion.
# shellcheck source=../lib/records.bash
source "$BATS_TEST_DIRNAME/../lib/records.bash"

commands() {
    output_of pretally --help | output_of sed -nE '/^Commands:/,/^$/s/^  ([a-z]+) .*/\1/p'
}

sorted() {
    tr -s ', ' '\n' | grep . | sort | xargs
}

# manual PAGE: as a reader sees it, on one line. Any warning of roff's is a failure.
manual() {
    (cd "$ROOT" && scripts/package/man/write "$BUILD" "$1") >page
    MANWIDTH=600 man --warnings -l page 2>warnings | tr -s ' \n' ' '
    assert_silent cat warnings
}

# offers LINE: what Tab would offer at its end. As bash does, it splits words at "=" too.
offers() {
    # shellcheck disable=SC2016
    bash -c 'source /usr/share/bash-completion/bash_completion; source "$0"
        COMP_LINE=$1 COMP_POINT=${#1}
        read -ra COMP_WORDS <<<"${1//=/ = }"
        [[ $1 != *" " ]] || COMP_WORDS+=("")
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _pretally 2>/dev/null
        printf "%s\n" "${COMPREPLY[@]}" | sort -u | xargs' "$ROOT/scripts/package/completion.bash" "$1"
}

@test "the keys and formats in the help are those that exist" {
    for option in by format; do
        run -2 pretally report "--$option" nonsense
        assert_equal "$(help_list "$option" | sorted)" "$(sorted <<<"${output##* are }")"
    done
}

@test "every command's help has examples of it, whose options exist" {
    assert_contains " $(commands | xargs) " " report "
    for command in $(commands); do
        help=$(pretally "$command" --help)
        examples=$(sed -nE "/^Examples:/,\$s/.*pretally $command( |\$)/ /p" <<<"$help")
        [[ $examples ]] || fail "$command has no example"
        while read -r option; do
            assert_contains "${help%%Examples:*}" " $option"
        done < <(sed -E "s/'[^']*'//g; s/ (--|\||&&) .*//" <<<"$examples" |
            grep -oE ' (--[a-z-]+|-[A-Za-z])')
    done
}

@test "the tool's man page has every option and example, fit to be pasted" {
    require_program man
    text=$(manual pretally.1)
    for command in $(commands); do
        assert_contains "$text" "PRETALLY ${command^^} "
        while read -r line; do
            assert_contains "$text" "$line"
        done < <(output_of pretally "$command" --help | output_of grep '^ ' | tr -s ' ' | tr -d '`')
    done
    text=$(manual hpmcount.1)
    assert_contains "$text" "--cpu N bind the program"
}

@test "the man pages of the config and the records have every variable and type" {
    require_program man
    text=$(manual pretally.ini.5)
    while read -r variable; do
        assert_contains "$text" "$variable"
    done < <(output_of grep -oE 'PRETALLY_[A-Z_]+' "$ROOT/config/pretally.ini")
    assert_contains "$text" "%q{VAR} The value of an environment variable"
    text=$(manual pretally-records.5)
    for words in "start Written before main" " enabled_ns " " spawn " " topology " " merged " 'pretally.out/cc1.*'; do
        assert_contains "$text" "$words"
    done
    assert_lacks "$text" '`'
}

@test "completion offers commands, options, values, files and the command to count" {
    test -e /usr/share/bash-completion/bash_completion || not_installed bash-completion
    mkdir counts && touch counted.jsonl
    while IFS='>' read -r line expected; do
        assert_equal "$line: $(offers "$line")" "$line: $expected"
    done <<'END'
pretally re>report
pretally report --s>--samples --sort --strict
pretally report --per-c>--per-cache --per-cluster --per-core
pretally report --format h>html
pretally report --format=c>csv
pretally compare --format >html json markdown text
pretally env --format >docker plain shell
pretally report --by test,ca>test,cache
pretally run --by ra>rank
pretally run -e ipc,page-f>ipc,page-faults
hpmcount -e task-c>task-clock
pretally run --split >cpu thread
pretally run -o cou>counts
pretally report --strict cou>counted.jsonl counts
pretally report --top >
pretally run -r 3 --wa>--warmup
pretally run -r 3 -q hpmcou>hpmcount
pretally stat --repeat=3 -- hpmcou>hpmcount
pretally stat --all>--all-cpus --all-kernel --all-user
pretally stat --metric>
pretally stat -ddd -D 5 --log-fd 1 hpmcou>hpmcount
pretally stat --per-cache hpmcou>hpmcount
pretally run -- pretally mer>merge
hpmcount --cp>--cpu
END
}

@test "the commands that store or show arguments say that they can hold secrets" {
    for command in run env versus merge report; do
        assert_contains "$(pretally "$command" --help)" secrets
    done
}
