#!/bin/sh
# The threaded patterns, scaling from 1 to 64 threads, and the slowest calls.
set -eu
# shellcheck source=bench/lib/race.sh
. "$(dirname "$0")/lib/race.sh"

race threads heap 6 --full --only '^(server|producer-consumer|exchange) \((2|16) '
table "$work/threads.json" "Time for one operation" time
table "$work/threads.json" "Peak memory" peak --values

race scaling "$bench/programs/scaling.yaml" 6
table "$work/scaling.json" "Wall time over all operations" time --values

race latency heap 3 --full --only '^latency$'
table "$work/latency.json" Call malloc-p99.99 malloc-longest free-p99.99 free-longest --values
