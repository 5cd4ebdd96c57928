#!/bin/sh
# What the tool adds to each measured time: /bin/true as timed by gauntlet and by `hyperfine -N`.
# The two take turns, a batch at a time, and each batch gives its median.
set -eu
gauntlet=${1:-build}/bin/gauntlet
batches=15
runs=300
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

for _ in $(seq $batches); do
    hyperfine -N --warmup 20 --runs $runs --export-json "$scratch/theirs" /bin/true >/dev/null 2>&1
    "$gauntlet" compare -a system --warmup 20 --runs $runs --export-json "$scratch/ours" \
        -- /bin/true >/dev/null
    jq -c --slurpfile theirs "$scratch/theirs" '
        {ours: (.series[] | select(.metric == "wall") | .samples | sort | .[length / 2 | floor]),
         theirs: $theirs[0].results[0].median}' "$scratch/ours" >>"$scratch/batches"
done

jq -rs --arg hyperfine "$(hyperfine --version)" '
    def median: sort | .[length / 2 | floor];
    def micro: . * 1e6 | round;
    def ratio: . * 100 | round / 100;
    map(.ours / .theirs) as $ratios |
    "| Timed by | /bin/true | Ratio | Range over batches |",
    "| --- | ---: | ---: | ---: |",
    "| \($hyperfine) -N | \(map(.theirs) | median | micro) µs | 1 | |",
    "| gauntlet compare | \(map(.ours) | median | micro) µs | \($ratios | median | ratio) " +
    "| \($ratios | min | ratio) to \($ratios | max | ratio) |"' "$scratch/batches"
