#!/bin/sh
# profile.sh LIBRARY [NAME...]: the instructions that the heap profile adds to the six programs, or
# to those named, as table rows. The cost is too small to time on most machines.
set -eu
library=$(realpath "$1")
shift
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$(dirname "$0")/../../suites/programs"

# count PROFILE COMMAND...
count() {
    profile=$1
    shift
    GTMALLOC_PROFILE=$profile LD_PRELOAD=$library PYTHONMALLOC=malloc PYTHONHASHSEED=0 \
        valgrind --tool=cachegrind --cache-sim=no --cachegrind-out-file="$scratch/counts" \
        "$@" >/dev/null 2>&1 </dev/null
    sed -n 's/^summary: //p' "$scratch/counts"
    rm "$scratch/counts"
}

# row NAME COMMAND...
row() {
    name=$1
    shift
    off=$(count "" "$@")
    on=$(count "$scratch/$name.heap" "$@")
    test -s "$scratch/$name.heap"
    awk -v name="$name" -v off="$off" -v on="$on" 'BEGIN {
        printf "| %s | %.0f | %.0f | %+.2f%% |\n", name, off / 1e6, on / 1e6, (on / off - 1) * 100 }'
}

[ $# -gt 0 ] || set -- ngspice lua python sqlite jq clang
for program; do
    case $program in
    ngspice) row ngspice ngspice -b chain.cir ;;
    lua) row lua lua5.4 trees.lua ;;
    python) row python /usr/bin/python3 records.py ;;
    sqlite) row sqlite sqlite3 :memory: ".read orders.sql" ;;
    jq) row jq jq -n -f groups.jq ;;
    clang) row clang clang++ -fsyntax-only containers.cpp ;;
    *) echo "no program named $program" >&2 && exit 2 ;;
    esac
done
