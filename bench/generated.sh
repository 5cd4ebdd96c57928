#!/bin/sh
# Several hundred generated workloads, beside glibc. Those that miss the bounds go to a file.
set -eu
# shellcheck source=bench/lib/race.sh
. "$(dirname "$0")/lib/race.sh"

python3 -B "$bench/generated.py" "$build/lib/libgtmalloc.so" 1 "$(in_full 1000 300)" \
    --build "$build" 2>"$work/generated.txt" ||
    echo "Generated workloads passed their bounds or failed; see $work/generated.txt." >&2
echo
