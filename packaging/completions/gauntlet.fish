# Completion of gauntlet for fish.

function __gauntlet_needs_command
    set -l words (commandline -opc)
    test (count $words) = 1 -o "$words[2..]" = help
end

# Whether the command is one of the arguments, and `--` has not ended its options.
function __gauntlet_takes_options
    set -l words (commandline -opc)
    contains -- "$words[2]" $argv; and not contains -- -- $words
end

function __gauntlet_values -a kind
    set -l gauntlet (commandline -opc)[1]
    set -l word (commandline -ct | string replace -r -- '^--[^=]*=' '')
    switch $kind
        case allocators
            set -l before (string replace -r -- '[^,]*$' '' "$word")
            set -l names ($gauntlet allocators 2>/dev/null | awk '!NF { exit } NR > 1 { print $1 }')
            printf '%s\n' "$before"$names "$before"classic
        case suites
            $gauntlet suite 2>/dev/null | awk '!NF { exit } { sub(/ +/, "\t"); print }'
            __fish_complete_path "$word" | string match -r -- '.*(?:/|\.ya?ml)(?=\t|$)'
        case commands
            string match -q -- '-*' "$word"; or complete --do-complete="$word"
        case files
            __fish_complete_path "$word"
        case folders
            __fish_complete_directories "$word"
    end
end

function __gauntlet_program
    set -l words (commandline -opc)
    set -l dashes (contains -i -- -- $words); or return
    set -e words[1..$dashes]
    set -l line (string escape -- $words) (commandline -ct)
    complete --do-complete="$line"
end

complete -c gauntlet -f
complete -c gauntlet -n __gauntlet_needs_command -l help -d 'Shows the help'
complete -c gauntlet -n __gauntlet_needs_command -l version -d 'Shows the version'
complete -c gauntlet -n '__gauntlet_takes_options compare tune blame growth run' -a '(__gauntlet_values commands)'
complete -c gauntlet -n '__gauntlet_takes_options suite' -a '(__gauntlet_values suites)'
complete -c gauntlet -n '__gauntlet_takes_options report' -F
complete -c gauntlet -a '(__gauntlet_program)'
@fish@
