version: 1
description: lmbench's process table, and fork and exec against the heap's size

# One variant, so that --label names this boot's kernel. Race allocators with -a.
allocators: [system]

variables:
  scale: {quick: 0.3, default: 1}
metrics: {name: time, unit: ns, pattern: '^[-a-z]+ (-?[0-9.]+)'}
metrics-only: true
output: free
proof: once

benchmarks:
  # `{lib}/process` with no argument says what each is.
  - name: "{column.label}"
    alias: "{column}"
    command: "{lib}/process {column} {scale}"
    for:
      column:
        null-call: null call
        null-io: null I/O
        stat: stat
        open-close: open clos
        select-tcp: slct TCP
        signal-install: sig inst
        signal-handle: sig hndl
        fork: fork proc
        exec: exec proc
        shell: sh proc

  - &with-heap
    name: "{call}, {mib} MiB heap"
    command: "{lib}/process {call} {scale} {mib}"
    for: {call: [fork, exec], mib: [16, 64]}

  - <<: *with-heap
    mode: default
    for: {call: [fork, exec], mib: [256]}

  - <<: *with-heap
    mode: full
    for: {call: [fork, exec], mib: [1024]}
