#!/bin/sh
# How often `gauntlet tune --budget 2m` is right: in simulation, and on real programs whose answer
# is known. TRIALS sets the number of real searches for each program.
set -eu
build=${1:-build}
cmake --build "$build" --target tune-rates tune-planted >/dev/null
"$build/bench/tune/tune-rates"
exec python3 -B "$(dirname "$0")/tune/real.py" "$build" "${TRIALS:-20}"
