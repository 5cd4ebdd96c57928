#!/bin/sh
# The speed probes.
set -eu
# shellcheck source=bench/lib/race.sh
. "$(dirname "$0")/lib/race.sh"

probes='pair|churn-.*|first-touch|relay|short-threads|grow|fork-big|start-up|batch-.*|temporaries'
probes="$probes|swap-medium|large-pairs|huge-scratch|trim-often|columns"
race probes heap "$(in_full 12 3)" --only "^($probes)\$" --set "scale=$(in_full 1 0.3)" \
    --timeout "$(in_full 10s 4s)"
table "$work/probes.json" "Speed probe" time
