#!/bin/sh
# Runs every benchmark here, and prints the tables of docs/performance.md and docs/experiments.md.
set -eu
for script in "$(dirname "$0")"/*.sh; do
    [ "$script" != "$0" ] || continue
    printf '\n## %s\n\n' "$script"
    "$script" "${1:-build}"
done
