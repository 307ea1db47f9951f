# bash completion for pretally and hpmcount. Every word that it offers is read from their --help.
# shellcheck shell=bash

# _pretally_offer WORDS [BEFORE]: BEFORE is the part of the current word that is already complete.
_pretally_offer() {
    mapfile -t COMPREPLY < <(compgen -P "${2-}" -W "$1" -- "${cur#"${2-}"}")
}

# Prints what the help on stdin says of the option: its argument, a tab, and the rest.
_pretally_describe() {
    awk -v wanted="$1" '
        match($0, /^(  -., |      )--[a-z-]+/) {
            names = substr($0, 1, RLENGTH) " "
            $0 = substr($0, RLENGTH + 1)
            found = index(names, " " wanted " ") || index(names, " " wanted ",")
            if (found) {
                match($0, /^ [^ ]+/)
                printf "%s\t", substr($0, 2, RLENGTH - 1)
                $0 = substr($0, RLENGTH + 1)
            }
        }
        /^$/ { found = 0 }
        found { gsub(/\([^)]*\)|\[[^]]*\]|,/, ""); printf "%s", $0 }'
}

# Fails if the option takes no argument.
_pretally_argument() {
    local about tool=${words[0]/%hpmcount/pretally} listed=${cur%"${cur##*,}"}
    about=$(_pretally_describe "$1" <<<"$help")
    local argument=${about%%$'\t'*}
    case $argument in
    '') return 1 ;;
    *'|'*) _pretally_offer "${argument//|/ }" ;;
    FORMAT) _pretally_offer "${about#FORMAT}" ;;
    KEY,...) _pretally_offer "$("$tool" report --help | _pretally_describe --by | cut -f2)" "$listed" ;;
    EVENTS) _pretally_offer "$("$tool" list --names 2>/dev/null)" "$listed" ;;
    DIR | BUILD) _filedir -d ;;
    FILE) _filedir ;;
    esac
    return 0
}

# Prints the number of the word at which the command to be counted starts, if the cursor is in it.
_pretally_command_start() {
    local i
    for ((i = $1; i <= cword; i++)); do
        if [[ ${words[i]} == -- ]] && ((i < cword)); then
            echo $((i + 1)) && return
        elif [[ ${words[i]} != -* ]]; then
            echo "$i" && return
        elif [[ $(_pretally_describe "${words[i]}" <<<"$help") == [!$'\t']* ]]; then
            ((i++))
        fi
    done
}

_pretally() {
    local cur prev words cword split help start first=2
    _init_completion -s -n : || return
    __expand_tilde_by_ref 'words[0]'
    [[ ${words[0]} != *hpmcount ]] || first=1
    if ((cword < first)); then
        _pretally_offer "--help --version
            $("${words[0]}" --help | sed -nE '/^Commands:/,/^$/s/^  ([a-z]+) .*/\1/p')"
        return
    fi
    help=$("${words[@]:0:first}" --help 2>/dev/null)
    [[ ${help%%$'\n'*} != *'[ARGUMENT]'* ]] || start=$(_pretally_command_start "$first")
    if [[ ${start-} ]]; then
        # Unlike `words`, bash's own list is also split at "=" and ":".
        local before
        printf -v before %s "${words[@]:0:start}"
        for ((start = 0; ${#before} > 0; start++)); do
            before=${before:${#COMP_WORDS[start]}}
        done
        _command_offset "$start"
    elif [[ $prev == -* ]] && _pretally_argument "$prev" || $split; then
        return 0
    elif [[ $cur == -* ]]; then
        _pretally_offer "$(sed -nE 's/^(  -., |      )(--[a-z-]+).*/\2/p' <<<"$help")"
    else
        _filedir
    fi
}

complete -F _pretally pretally hpmcount
