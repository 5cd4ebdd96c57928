#!/bin/sh
# What taking turns gains, whether it is right, and what watching a run's processes costs.
set -eu
exec python3 -B "$(dirname "$0")/turns.py" "${1:-build}"
