#!/bin/sh
# Sizes and lifetimes that the probes leave out, where the allocators' designs differ most.
set -eu
# shellcheck source=bench/lib/race.sh
. "$(dirname "$0")/lib/race.sh"

g++ -std=c++17 -O2 -fno-builtin-malloc -pthread -o "$work/patterns" "$bench/programs/patterns.cpp"
race patterns "$bench/programs/patterns.yaml" 8 --set "patterns=$work/patterns"
table "$work/patterns.json" "Time for one block" time
table "$work/patterns.json" "Peak memory" peak-rss --values
