version: 1
description: Scratch objects from a hand-written pool, from malloc and from gt_pool

# The baseline is the pool that you have, over the allocator that you have. If malloc/ALLOCATOR is
# the same or better, that allocator makes the pool needless.
variants:
  - {name: pool, variables: {source: pool}}
  - {name: malloc, variables: {source: malloc}}
  - {name: gt_pool, variables: {source: gt_pool}}
allocators: all

runs: {quick: 3}
command: "{lib}/pool {source} {size} {count}"
metrics: {name: time, unit: ns, pattern: '^time ([0-9.]+)'}
metrics-only: true
output: free
proof: once

benchmarks:
  - name: 256 B, one at a time
    variables: {size: 256, count: 1}

  - name: 256 B, 100 at a time
    variables: {size: 256, count: 100}

  - name: 16 KiB, one at a time
    variables: {size: 16384, count: 1}

  - name: "{bytes} B, {number} at a time"
    mode: full
    for: {bytes: [32, 1024, 4096], number: [1, 8, 100]}
    variables: {size: "{bytes}", count: "{number}"}

  # For an object like your own: --only mine --set my-size=BYTES --set my-count=AT_A_TIME
  - name: "mine: {size} B, {count} at a time"
    alias: mine
    mode: full
    variables: {size: "{my-size}", count: "{my-count}", my-size: 64, my-count: 4}
