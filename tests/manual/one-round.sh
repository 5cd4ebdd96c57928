#!/bin/bash
# Stands in for $GAUNTLET, and cuts each race to one round. A gate needs all of its rounds.
options=()
while (($#)) && [[ $1 != -- ]]; do
    options+=("$1")
    shift
done
if [[ ${options[0]} =~ ^(compare|suite|blame)$ && ${options[*]} != *--fail-above* ]]; then
    options+=(--runs 1)
fi
exec "$GAUNTLET" "${options[@]}" "$@"
