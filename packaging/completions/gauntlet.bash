# Completion of gauntlet for bash.

@bash@

# _gauntlet_values KIND WORD
_gauntlet_values() {
    local gauntlet=${COMP_WORDS[0]/#\~/$HOME} word=$2 names
    case $1 in
    allocators)
        names=$("$gauntlet" allocators 2>/dev/null | awk '!NF { exit } NR > 1 { print $1 }')
        compgen -P "${word%"${word##*,}"}" -W "$names classic" -- "${word##*,}"
        ;;
    suites)
        compgen -W "$("$gauntlet" suite 2>/dev/null | awk '!NF { exit } { print $1 }')" -- "$word"
        compgen -f -X '!*.y*ml' -- "$word"
        compgen -d -- "$word"
        ;;
    commands) compgen -c -- "$word" ;;
    files) compgen -f -- "$word" ;;
    folders) compgen -d -- "$word" ;;
    esac
}

# Whether the program has been named before the cursor (0), comes next (1), or neither (2).
_gauntlet_program_state() {
    local i
    for ((i = 2; i < COMP_CWORD; i++)); do
        [[ ${COMP_WORDS[i]} == -- ]] && return $((i + 1 == COMP_CWORD))
        [[ ${COMP_WORDS[1]} == run && ${COMP_WORDS[i]} != [-=]* && ${COMP_WORDS[i - 1]} != = ]] &&
            return 0
    done
    return 2
}

_gauntlet_candidates() {
    local command=${COMP_WORDS[1]} word=$1 option=${COMP_WORDS[COMP_CWORD - 1]} kind state=0
    if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
        compgen -W "$(_gauntlet_commands) --help --version" -- "$word"
        return
    fi
    _gauntlet_program_state || state=$?
    if ((state < 2)); then
        _gauntlet_values "$( ((state)) && echo commands || echo files)" "$word"
        return
    fi

    # bash cuts --option=value into three words.
    [[ $option == = ]] && option=${COMP_WORDS[COMP_CWORD - 2]}=
    [[ ${COMP_WORDS[COMP_CWORD]} == = ]] && option+==
    kind=$(_gauntlet_kind_of_value "${option%=}")
    if [[ $kind ]]; then
        _gauntlet_values "$kind" "$word"
    elif [[ $option == -*= ]]; then
        compgen -W "$(_gauntlet_options "$command")" -- "$option$word" | cut -d= -f2-
    elif [[ $option == *= ]]; then
        _gauntlet_values files "$word"
    elif [[ $word == -* ]]; then
        compgen -W "$(_gauntlet_options "$command")" -- "$word"
    else
        case $command in
        compare | tune | blame | growth | run) _gauntlet_values commands "$word" ;;
        suite) _gauntlet_values suites "$word" ;;
        report) _gauntlet_values files "$word" ;;
        esac
    fi
}

_gauntlet() {
    mapfile -t COMPREPLY < <(_gauntlet_candidates "$2")
}

complete -o filenames -F _gauntlet gauntlet
