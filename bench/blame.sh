#!/bin/sh
# What blame's instrument costs and how right it is: blame.sh [BUILD [PART...]]
#   cost    the six programs under each kind of instrumented run, and under heaptrack; their counts
#   growth  the instrument's memory in a short run and in one ten times as long
#   pool    the gain that blame predicts from a pool, and the gain from adding it
#   x11     the allocator's share of an X server's time
set -eu
source=$(cd "$(dirname "$0")/.." && pwd)
build=$(cd "${1:-build}" && pwd)
[ $# -eq 0 ] || shift
[ $# -gt 0 ] || set -- cost growth pool x11
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$source/suites/programs"

# Runs a command of the tool, and leaves its result in $scratch/result.
gauntlet() {
    command=$1
    shift
    "$build/bin/gauntlet" "$command" --export-json "$scratch/result" "$@" >/dev/null
}

# Applies a jq filter to that result.
show() {
    filter=$1
    shift
    jq -r "$@" 'def two: . * 100 | round / 100; def percent: . * 1000 | round / 10;
        def median(variant; metric): .series[] | select(.variant == variant and .metric == metric)
            | .samples | sort | .[length / 2 | floor];'"$filter" "$scratch/result"
}

now() {
    date +%s.%N
}

# shellcheck disable=SC2016 # the dollars are jq's
cost_of() {
    name=$1
    shift
    gauntlet blame -a system -r 3 -- "$@"
    start=$(now)
    heaptrack -o "$scratch/trace" "$@" >"$scratch/said" 2>&1 </dev/null
    end=$(now)
    theirs=$(awk '$1 == "allocations:" { print $2 }' "$scratch/said")
    show 'median("system"; "wall") as $plain | .blame[0] |
        if (.allocations / $theirs - 1 | fabs) > 0.01 then error("\($name): the counts differ: " +
            "\(.allocations) and \($theirs)") else . end |
        "| \($name) | \(.instrument.timing_cost | two) | \(.instrument.census_cost | two) " +
        "| \(($stop - $start) / $plain | two) | \(.allocations) | \($theirs) |"' \
        --arg name "$name" --argjson theirs "$theirs" --argjson start "$start" --argjson stop "$end"
}

cost() {
    echo "| Program | Timing run | Census run | heaptrack | Allocations | heaptrack's count |"
    echo "| --- | ---: | ---: | ---: | ---: | ---: |"
    cost_of ngspice ngspice -b chain.cir
    cost_of lua lua5.4 trees.lua
    (export PYTHONMALLOC=malloc && cost_of python /usr/bin/python3 records.py)
    cost_of sqlite sqlite3 :memory: ".read orders.sql"
    cost_of jq jq -n -f groups.jq
    cost_of clang clang++ -fsyntax-only containers.cpp
}

build_events() {
    cc -O2 -g -fno-builtin "$source/tests/blame/fixtures/events.c" "$@"
}

# GNU time is the parent of each run, and the census comes last.
growth() {
    build_events -o "$scratch/events"
    echo "| Allocations | Peak memory, plain | Under the census | heaptrack's trace |"
    echo "| ---: | ---: | ---: | ---: |"
    for count in 1000000 10000000; do
        rm -f "$scratch/peaks" "$scratch"/trace.*
        gauntlet blame -a system -r 1 -- \
            /usr/bin/time -a -o "$scratch/peaks" -f %M "$scratch/events" $count
        plain=$(/usr/bin/time -f %M "$scratch/events" $count 2>&1 >/dev/null)
        heaptrack -o "$scratch/trace" "$scratch/events" $count >/dev/null 2>&1 </dev/null
        echo "| $count | $plain KiB | $(tail -n 1 "$scratch/peaks") KiB" \
            "| $(($(cat "$scratch"/trace.* | wc -c) / 1024)) KiB |"
    done
}

pool() {
    build_events -o "$scratch/plain"
    build_events -o "$scratch/pooled" -DPOOLED -I"$source/include" \
        -L"$build/lib" -Wl,-rpath,"$build/lib" -lgtmalloc
    echo "| Example | Predicted gain | Measured gain | 95% interval |"
    echo "| --- | ---: | ---: | ---: |"
    gauntlet blame -a system -r 7 -- "$scratch/plain" 3000000
    predicted=$(show '.blame[0].sites[0].advice.gain | percent' -e)
    gauntlet compare -r 15 -n plain -n pooled "$scratch/plain 3000000" "$scratch/pooled 3000000"
    show '.comparisons[] | select(.metric == "wall") | "| events.c | '"$predicted"'% " +
        "| \(1 - .ratio | percent)% | \(1 - .high | percent)% to \(1 - .low | percent)% |"'
}

x11() {
    echo "| Test | Allocations in a run | Server's CPU time in the allocator | 95% interval |"
    echo "| --- | ---: | ---: | ---: |"
    gauntlet blame --suite x11 --only '^(popup|resize|rect500)$' -a system -r 3 -w 0 2>/dev/null
    show '.blame[] | "| \(.benchmark) | \(.allocations) | " +
        (.cpu.allocator | "\(.value | percent)% | \(.low | percent)% to \(.high | percent)% |")'
}

for part; do
    case $part in
    cost) cost ;;
    growth) growth ;;
    pool) pool ;;
    x11) x11 ;;
    *) echo "blame.sh: there is no part called $part" >&2 && exit 2 ;;
    esac
    echo
done
