#!/bin/sh
# The speed probes, then how the cost of one operation changes at ten times the scale.
set -eu
# shellcheck source=bench/lib/race.sh
. "$(dirname "$0")/lib/race.sh"

per_operation='pair|churn-.*|first-touch|relay|short-threads'
race probes heap 12 --only "^($per_operation|grow|fork-big|start-up)\$" --timeout 10s
table "$work/probes.json" Probe time

race probes-x10 heap 2 --only "^($per_operation)\$" --set scale=10
table "$work/probes-x10.json" "Scale 10 over scale 1" time --over "$work/probes.json"
