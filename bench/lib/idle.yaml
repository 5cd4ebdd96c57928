version: 1
description: The idle probes, counting a partly released huge page in full
metrics-only: true
output: free
proof: once
benchmarks:
  - name: "{probe}"
    command: "{lib}/probe --charged {probe}"
    for: {probe: [idle, idle-again, idle-sparse, idle-threads]}
    metrics: {name: charged, unit: MiB, pattern: '^[-a-z]+ (-?[0-9.]+)'}
