version: 1
description: The probes that time one operation, at two scales in the same rounds
variants:
  - {name: once, variables: {scale: 1}}
  - {name: tenfold, variables: {scale: 10}}
metrics-only: true
output: free
proof: once
benchmarks:
  - name: "{probe}"
    command: "{lib}/probe {probe} {scale}"
    for:
      probe: [pair, churn-small, churn-medium, churn-large, first-touch, relay, short-threads]
    metrics: {name: time, pattern: '^[-a-z]+ ([0-9.]+)'}
