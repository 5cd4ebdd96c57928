#!/bin/sh
# The probes that depend on what a huge page costs, beside the peers that are fastest on them.
set -eu
# shellcheck source=bench/lib/race.sh
. "$(dirname "$0")/lib/race.sh"

if [ ! -e "$peers/shim.so" ]; then
    echo "The table of huge pages needs mimalloc 3; install micromamba to get it." >&2
    exit 0
fi
python3 -B "$bench/lib/huge_pages.py" "$build" "${ROUNDS:-$(in_full 5 1)}" \
    "$peers/shim.so" "$peers/lib/libtcmalloc_minimal.so.4" libmimalloc.so.2
echo
