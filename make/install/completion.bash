# shellcheck shell=bash
# Bash completion for ompact. It asks the program for its commands, options, rules and cases.

_ompact_commands() {
    "$1" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'
}

# One line for each option of a command: its name, and that of its value if it takes one.
_ompact_options() {
    "$1" "$2" --help | sed -nE 's/^  (-., |    )(--[a-z-]+( [^ ]+)?).*/\2/p'
}

_ompact_rules() {
    "$1" rules | grep -oE '^ *[a-z0-9-]+(\.[a-z0-9_-]+)+' | tr -d ' '
}

# _ompact_values OMPACT OPTION VALUE_NAME. Where it prints nothing, bash offers files.
_ompact_values() {
    case $2 in
    --filter | --exclude) _ompact_rules "$1" && "$1" check --list | cut -d' ' -f1 ;;
    --format) echo text json tap junit html ;;
    --spec) echo 5.0 5.1 5.2 6.0 ;;
    --when-full) echo kernel null spill kill ;;
    --subject) echo reference gcc clang ;;
    *) [[ $3 != *'|'* ]] || echo "${3//|/ }" ;;
    esac
}

_ompact_candidates() {
    local ompact=$1 current=$2 previous=$3 command=${COMP_WORDS[1]} option value
    if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
        _ompact_commands "$ompact"
        echo --help --version
        return
    fi
    # What follows "--" is the program's.
    [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " != *" -- "* ]] || return 0
    while read -r option value; do
        if [[ $option == "$previous" && -n $value ]]; then
            _ompact_values "$ompact" "$option" "$value"
            return
        fi
    done < <(_ompact_options "$ompact" "$command")

    if [[ $current == -* ]]; then
        _ompact_options "$ompact" "$command" | cut -d' ' -f1
    elif [[ $command == rules ]]; then
        _ompact_rules "$ompact"
    elif [[ -n $current && $command =~ ^(check|sweep|fuzz|replay)$ ]]; then
        echo reference gcc clang
    fi
}

_ompact() {
    local candidates
    candidates=$(_ompact_candidates "${1/#\~\//${HOME:-}/}" "$2" "$3" 2>/dev/null)
    mapfile -t COMPREPLY < <(compgen -W "$candidates" -- "$2" || true)
}

complete -o default -F _ompact ompact
