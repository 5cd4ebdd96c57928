#!/bin/sh
# What the kernel still holds for a process that has freed its heap and sleeps.
set -eu
# shellcheck source=bench/lib/race.sh
. "$(dirname "$0")/lib/race.sh"

if [ ! -r /proc/kpageflags ]; then
    echo "Skipping the idle figures: only root can see which huge pages the kernel holds." >&2
    exit 0
fi
race idle "$bench/lib/idle.yaml" 1
table "$work/idle.json" "Charged when idle" charged --values
