#!/bin/sh
# fuzz.sh FUZZER [OPTION...]: fuzzes from each sample in turn, so that no reader crowds out another.
# An input that fails is left in the current folder.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for sample in "$(dirname "$0")"/samples/*; do
    corpus=$work/$(basename "$sample")
    mkdir "$corpus"
    cp "$sample" "$corpus"
    if ! "$@" -max_len=8192 -timeout=60 -print_funcs=0 "$corpus" 2>"$work/log"; then
        tail -n 60 "$work/log"
        exit 1
    fi
    echo "$(basename "$sample"): $(tail -n 1 "$work/log")"
done
