#!/bin/sh
# Reruns the experiments of docs/experiments.md: those named after the build folder, or all.
set -eu
source=$(dirname "$0")/..
"$source/scripts/setup.sh" test
GAUNTLET_BUILD=$(realpath "${1:-build}")
export GAUNTLET_BUILD PYTHONPATH="$source/tests/support:$source/tests/suite"
[ $# = 0 ] || shift
exec python3 -B "$source/bench/experiments.py" "$@"
