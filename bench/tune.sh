#!/bin/sh
# How often `gauntlet tune --budget 2m` is right: in simulation, and on real programs whose answer
# is known. TRIALS sets the number of real searches for each program. It needs the tests' build.
set -eu
build=${1:-build}
"$build/tests/tune/tune-rates"
exec python3 -B "$(dirname "$0")/tune.py" "$build" "${TRIALS:-20}"
