#!/bin/sh
# The threaded patterns, and the slowest calls.
set -eu
# shellcheck source=bench/lib/race.sh
. "$(dirname "$0")/lib/race.sh"

race threads heap "$(in_full 6 3)" --full --set "scale=$(in_full 1 0.3)" \
    --only '^(server|producer-consumer|exchange) \((2|16) '
table "$work/threads.json" "Threads: time for a step" time
table "$work/threads.json" "Threads: peak memory" peak --values

race latency heap "$(in_full 9 3)" --full --only '^latency$'
table "$work/latency.json" "Slowest calls" malloc-p99.99 malloc-longest free-p99.99 free-longest \
    --values
