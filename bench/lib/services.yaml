version: 1
description: Python services, with many threads and with forked workers
variables: {bench: bench}
metrics-only: true
output: free
proof: once
metrics: {name: memory, unit: MiB, pattern: '^([0-9.]+)'}
benchmarks:
  - name: "{kind.label}"
    command: /usr/bin/python3 -B {bench}/lib/service.py {kind}
    for: {kind: {threads: "200 threads, peak", workers: "8 forked workers, summed PSS"}}
