# Completion for atc and om2. It reads the command's own --help, so it knows every flag.

_atc_complete() {
    local word=$2 previous=$3 help=("$1" --help) flag=
    COMPREPLY=()
    if [[ $1 == *om2 ]]; then
        if ((COMP_CWORD == 1)) && [[ $word != -* ]]; then
            mapfile -t COMPREPLY < <("${help[@]}" 2>/dev/null |
                sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p' | _atc_starting_with "$word")
            return
        fi
        ((COMP_CWORD == 1)) || help=("$1" "${COMP_WORDS[1]}" --help)
    fi

    # One to a line, with its argument. Those that atc only tolerates or refuses are not offered.
    local flags
    flags=$(printf '%s\n' --help --version
        "${help[@]}" 2>/dev/null | sed -nE '/^Accepted/q; s/^  (--[^ ]+).*/\1/p')

    # Bash makes a word of the = in --flag=value.
    if [[ ${COMP_WORDS[COMP_CWORD]} == = ]]; then
        flag=$previous word=
    elif [[ $previous == = ]]; then
        flag=${COMP_WORDS[COMP_CWORD - 2]}
    elif [[ $word == -* ]]; then
        mapfile -t COMPREPLY < <(sed -E 's/\[?=.*/=/' <<<"$flags" | _atc_starting_with "$word")
        [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace
        return
    elif [[ $previous == --* ]]; then
        flag=$previous
    fi

    local argument
    argument=$(_atc_starting_with "$flag=" <<<"$flags")
    case ${argument#*=} in
    *'|'*) mapfile -t COMPREPLY < <(tr '|' '\n' <<<"${argument#*=}" | _atc_starting_with "$word") ;;
    *DIR*) compopt -o dirnames ;;
    '' | *FILE* | *PATH*) compopt -o default ;;
    esac
}

_atc_starting_with() {
    local line
    while read -r line; do
        [[ $line != "$1"* ]] || printf '%s\n' "$line"
    done
}

complete -F _atc_complete atc om2
