#!/bin/sh
# The memory probes, whose figures are steady, and creep over 100 million operations.
set -eu
# shellcheck source=bench/lib/race.sh
. "$(dirname "$0")/lib/race.sh"

probes='fit-.*|grow-peak|phases|zeroed|sparse|idle.*|per-thread|footprint|address-space'
race memory heap 1 --full --only "^($probes)\$" --timeout 10s
table "$work/memory.json" Probe growth resident address-space --values

race creep heap 1 --full --only '^creep$'
table "$work/creep.json" "After 100 million operations" creep resident --values
