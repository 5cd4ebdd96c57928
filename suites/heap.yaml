version: 1
description: The three classic heap tests, malloc's behaviours, threaded patterns

variables:
  scale: {quick: 0.2, default: 1}
runs: {quick: 2}
main-metric: time
metrics-only: true
output: free
proof: once
# An allocator that cannot finish one test should not cost the others their results.
timeout: {quick: 5s, default: 60s}
keep-going: true

benchmarks:
  # The classic tests. A gt_heap row runs on gtmalloc whatever the variant: set its figures
  # beside those of the malloc row above it.
  - name: "{test}{through.label}"
    command: "{lib}/heap {test} {through}"
    for:
      test: &classic [powers, rising, loop]
      through: &through {malloc: "", gt_heap: " (gt_heap)"}
    metrics: &classic-metrics
      - {name: time, unit: us, pattern: '^time ([0-9.]+)'}
      - {name: growth, unit: x, pattern: '^growth ([0-9.]+)'}

  - name: "{test} x100{through.label}"
    mode: default
    command: "{lib}/heap {test} {through} 100"
    for: {test: *classic, through: *through}
    metrics: *classic-metrics

  # Single behaviours; `{lib}/probe` with no argument says what each is. The label is its unit.
  - name: "{probe}"
    command: "{lib}/probe {probe} {scale}"
    for:
      probe:
        pair: ns
        churn-small: ns
        churn-medium: ns
        churn-large: us
        first-touch: ns
        relay: ns
        short-threads: us
        grow: ms
        fork-big: us
        start-up: us
        batch-small: ns
        batch-medium: ns
        temporaries: ns
        swap-medium: ns
        large-pairs: ns
        huge-scratch: us
        trim-often: us
        columns: ns
    metrics: {name: time, unit: "{probe.label}", pattern: &figure '^[-a-z0-9]+ (-?[0-9.]+)'}

  - name: "{probe}"
    command: &probe "{lib}/probe {probe}"
    for:
      probe: [fit-small, fit-medium, fit-4368, grow-peak]
    metrics: &growth {name: growth, unit: x, pattern: *figure}

  - name: phases
    mode: default
    command: "{lib}/probe phases"
    metrics: *growth

  - name: "{probe}"
    command: *probe
    for:
      probe: {zeroed: MiB, sparse: MiB, per-thread: KiB, footprint: KiB}
    metrics: {name: resident, unit: "{probe.label}", pattern: *figure}

  # Each of these sleeps for three seconds.
  - name: "{probe}"
    mode: default
    command: *probe
    for:
      probe: [idle, idle-again, idle-sparse, idle-threads]
    metrics: {name: resident, unit: MiB, pattern: *figure}

  - name: address-space
    command: "{lib}/probe address-space"
    metrics: {name: address-space, unit: MiB, pattern: *figure}

  # Threaded patterns; `{lib}/threads` lists them.
  - &threaded
    name: "{pattern} ({threads} threads)"
    command: "{lib}/threads {pattern} {threads} {scale}"
    for:
      pattern: &patterns [server, producer-consumer, exchange, own-blocks, false-sharing]
      threads: [2]
    metrics:
      - {name: time, unit: ns, pattern: '^{pattern} ([0-9.]+)'}
      - {name: peak, unit: MiB, pattern: '^peak ([0-9.]+)'}

  - <<: *threaded
    mode: full
    for: {pattern: *patterns, threads: [16, 64]}

  - name: latency
    mode: full
    command: "{lib}/threads latency 2 {scale}"
    metrics:
      - {name: malloc-p99.99, unit: ns, pattern: '^malloc-p99.99 ([0-9.]+)'}
      - {name: malloc-longest, unit: ns, pattern: '^malloc-longest ([0-9.]+)'}
      - {name: free-p99.99, unit: ns, pattern: '^free-p99.99 ([0-9.]+)'}
      - {name: free-longest, unit: ns, pattern: '^free-longest ([0-9.]+)'}

  - name: creep
    mode: full
    command: "{lib}/threads creep 2 {scale}"
    metrics:
      - {name: creep, unit: x, pattern: '^creep ([0-9.]+)'}
      - {name: resident, unit: MiB, pattern: '^creep-late ([0-9.]+)'}
