version: 1
description: Sizes and lifetimes that the probes leave out
main-metric: time
metrics: {name: time, unit: ns, pattern: '^time ([0-9.]+)'}
output: free
proof: once
benchmarks:
  - name: "Tree of 40,000 strings, 2 threads"
    command: "{patterns} tree 40 90 40000 2 4e5"
  - name: "Batches of 100,000 blocks of 16–256 B"
    command: "{patterns} batch 16 256 1e5 1 5e6"
  - name: "Batches of 1,000 blocks of 1–8 KiB"
    command: "{patterns} batch 1024 8192 1000 1 2e6"
  - name: "Replace among 100 of 1–8 KiB, 2 threads"
    command: "{patterns} replace 1024 8192 100 2 5e6"
  - name: "Replace among 10,000 of 16 B–4 KiB"
    command: "{patterns} replace 16 4096 1e4 1 2e6"
  - name: "Replace among 32 of 128 KiB–1 MiB"
    command: "{patterns} replace 131072 1048576 32 1 5e5"
  - name: "Replace among 32 of 128 KiB–1 MiB, 2 threads"
    command: "{patterns} replace 131072 1048576 32 2 3e5"
