#compdef gauntlet

@zsh@

_gauntlet_values() {
    local -a names
    case $1 in
    allocators)
        names=($(${~gauntlet} allocators 2>/dev/null | awk '!NF { exit } NR > 1 { print $1 }'))
        if compset -P '*='; then _files; else _sequence compadd - $names classic; fi
        ;;
    suites)
        names=($(${~gauntlet} suite 2>/dev/null | awk '!NF { exit } { print $1 }'))
        _alternative "suites:built-in suite:($names)" 'files:suite file:_files -g "*.y(a|)ml"'
        ;;
    commands) _cmdstring ;;
    files) _files ;;
    folders) _files -/ ;;
    *) _message -e values value ;;
    esac
}

_gauntlet() {
    local gauntlet=$words[1] command=$words[2] dashes=$words[(i)--]
    local -a reply
    if ((CURRENT == 2)) || [[ $command == help ]]; then
        _gauntlet_commands
        [[ $PREFIX == -* ]] && reply=('--help:shows the help' '--version:shows the version')
        _describe command reply
    elif ((dashes < CURRENT)); then
        shift $dashes words
        ((CURRENT -= dashes))
        _normal
    elif _gauntlet_options $command; then
        shift words
        ((CURRENT--))
        case $command in
        compare | tune | blame | growth) reply+=('*:command:{_gauntlet_values commands}') ;;
        run) reply+=('(-)*::program:_normal') ;;
        suite) reply+=(':suite:{_gauntlet_values suites}') ;;
        report) reply+=('*:result file:_files') ;;
        esac
        _arguments : $reply
    fi
}

_gauntlet "$@"
