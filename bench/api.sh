#!/bin/sh
# Pools and heaps against their peers, and what the heap profile costs.
set -eu
source=$(dirname "$0")/..
build=${1:-build}/bench-api

cmake -S "$source" -B "$build" -DGAUNTLET_TOOL=OFF -DGAUNTLET_BENCH=ON >/dev/null
cmake --build "$build" --parallel "$(nproc)" --target bench_pool bench_heap >/dev/null

python3 -B "$source/bench/lib/medians.py" 9 "$build/bench/api/bench_pool"
echo
"$build/bench/api/bench_heap"
echo
echo "| Program | Profile off, million instructions | Profile on | Cost |"
echo "| --- | ---: | ---: | ---: |"
"$source/bench/api/profile.sh" "$build/lib/libgtmalloc.so"
