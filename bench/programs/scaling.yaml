version: 1
description: Threads on their own blocks, sharing the same total of work
metrics-only: true
output: free
proof: once
benchmarks:
  - name: "own-blocks ({threads})"
    command: "{lib}/threads own-blocks {threads}"
    for: {threads: [1, 2, 64]}
    metrics: {name: time, unit: ns, pattern: '^own-blocks ([0-9.]+)'}
