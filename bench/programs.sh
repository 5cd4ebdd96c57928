#!/bin/sh
# The programs of the built-in suite. The allocators take turns, so that all meet the same machine.
set -eu
# shellcheck source=bench/lib/race.sh
. "$(dirname "$0")/lib/race.sh"

# One proof for each allocator spares a round.
sed "s/^proof:.*/proof: once/" "$bench/../suites/programs.yaml" >"$work/programs.yaml"
race programs "$work/programs.yaml" "$(in_full 12 3)" --turns
table "$work/programs.json" "Wall time" wall
table "$work/programs.json" "Peak memory" peak-rss
