#!/bin/sh
# The speed probes.
set -eu
# shellcheck source=bench/lib/race.sh
. "$(dirname "$0")/lib/race.sh"

probes='pair|churn-.*|first-touch|relay|short-threads|grow|fork-big|start-up'
race probes heap 12 --only "^($probes)\$" --timeout 10s
table "$work/probes.json" Probe time
