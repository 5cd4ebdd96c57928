#!/bin/sh
# The memory probes, creep over 100 million operations, and two services. The figures are steady.
set -eu
# shellcheck source=bench/lib/race.sh
. "$(dirname "$0")/lib/race.sh"

probes='fit-.*|grow-peak|phases|zeroed|sparse|per-thread|footprint|address-space'
race memory heap 1 --full --only "^($probes)\$" --timeout 15s
table "$work/memory.json" "Memory probe" growth resident address-space --values

race creep heap 1 --full --only '^creep$' --timeout 120s
table "$work/creep.json" "After 100 million operations" creep resident --values

race services "$bench/lib/services.yaml" 1 --set "bench=$bench"
table "$work/services.json" "Python service" memory --values
