#!/bin/sh
# Races two real programs under every allocator found. The budgets keep it under two minutes.
set -eu
gauntlet=$(cd "${1:-build}" && pwd)/bin/gauntlet
cd "$(dirname "$0")/../suites/programs"

show() {
    printf '\n$ gauntlet %s\n' "$*"
    "$gauntlet" "$@"
}

show allocators
show compare --budget 40s -- ngspice -b chain.cir
show compare --budget 45s -- lua5.4 trees.lua
printf '\nNow try your own program: %s compare -- PROGRAM [ARG...]\n' "$gauntlet"
