#!/bin/sh
# Time and peak memory of the six programs of the built-in suite and four more, three threaded.
set -eu
# shellcheck source=bench/lib/race.sh
. "$(dirname "$0")/lib/race.sh"

if [ ! -d "$work/history.git" ]; then
    python3 -B "$bench/programs/history.py" >"$work/history"
    git init -q --bare -b main "$work/history.git"
    git -C "$work/history.git" fast-import --quiet <"$work/history"
fi
for name in c stdc++ asan tsan; do g++ -print-file-name="lib$name.a"; done >"$work/archives"
{
    echo "variables: {work: '$work', bench: '$bench'}"
    cat "$bench/../suites/programs.yaml" "$bench/programs/more.yaml"
} >"$work/programs.yaml"

race programs "$work/programs.yaml" 12
table "$work/programs.json" "Wall time" wall --intervals --first 6
table "$work/programs.json" "Peak memory" peak-rss --first 6
