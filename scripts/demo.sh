#!/bin/sh
# Races a real program under every allocator found. The budget keeps it under a minute.
set -eu
gauntlet=$(cd "${1:-build}" && pwd)/bin/gauntlet
cd "$(dirname "$0")/../suites/programs"

show() {
    printf '\n$ gauntlet %s\n' "$*"
    "$gauntlet" "$@"
}

show allocators
show compare --turns --budget 45s -- lua5.4 trees.lua 6 || {
    [ $? = 2 ]
    printf '\nNote: turns do not suit here, so ordinary runs take over.\n'
    show compare --no-turns --budget 40s -- lua5.4 trees.lua 6
}
printf '\nNow try your own program: %s compare -- PROGRAM [ARG...]\n' "$gauntlet"
