#!/bin/sh
# The built-in suite of programs, in which the allocators take turns, and so meet the same machine.
set -eu
# shellcheck source=bench/lib/race.sh
. "$(dirname "$0")/lib/race.sh"

# One proof for each allocator spares a round.
sed "s/^proof:.*/proof: once/" "$bench/../suites/programs.yaml" >"$work/programs.yaml"
race programs "$work/programs.yaml" "$(in_full 12 2)"
table "$work/programs.json" "Wall time" wall
table "$work/programs.json" "Peak memory" peak-rss
