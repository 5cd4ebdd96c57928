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

  # A control: processes share no allocator, so this is what the machine allows two threads.
  - name: own-blocks (1), beside another process
    shell: sh
    command: "{lib}/threads own-blocks 1 0.5 & {lib}/threads own-blocks 1 0.5; wait"
    metrics: {name: time, unit: ns, pattern: '^own-blocks ([0-9.]+)'}
