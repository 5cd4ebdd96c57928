#!/bin/sh
# How the cost of one operation changes at ten times the scale, beside the peers that win a probe.
set -eu
# shellcheck source=bench/lib/race.sh
. "$(dirname "$0")/lib/race.sh"

allocators=$(echo "$allocators" | tr , '\n' | grep -Ev '^(glibc|jemalloc|mimalloc2)' | paste -sd,)
race growth "$bench/programs/growth.yaml" 4
table "$work/growth.json" "Scale 10 over scale 1" time --over tenfold once
