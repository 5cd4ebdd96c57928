# Every key of format version 1. Every later release must read this file: never change it.
version: 1
description: Every key
variants:
  - name: small
    allocator: system
    variables: {amount: 10}
    env: {TAG: s}
  - name: large
    variables: {amount: 30}
    env: {TAG: l}
allocators: [system]
baseline: large
controls: [steady]
main-metric: cost
margin: 5%
runs: {quick: 1, default: 2, full: 3}
warmup: 0
budget: 1m
keep-going: true

variables: {word: hello}
env: {GREETING: "{word} there"}
requires: {sh: dash}
shell: sh
timeout: 1m
proof: once
output: free
metrics:
  - {name: cost, unit: ms, better: lower, pattern: 'cost ([0-9]+)'}

benchmarks:
  - name: "times {factor.label}"
    alias: "x{factor}"
    for:
      factor: {2: two, 3: three}
    command: echo "$GREETING, $TAG"; echo cost $(({amount} * {factor}))
    expect: ['^hello there, [sl]$']
    ignore-lines: [there]

  - name: steady
    mode: quick
    directory: .
    input: version-1.yaml
    metrics-only: true
    setup: "true"
    prepare: echo cost 7 >{dir}/figure
    command: grep -q 'format version 1' && test -f version-1.yaml && cat {dir}/figure
    conclude: rm {dir}/figure
    cleanup: "true"

  - name: served
    mode: default
    shell: none
    server:
      command: [sh, -c, "echo up {amount}; exec sleep 60"]
      ready-line: 'up ([0-9]+)'
      ready: "true"
      ready-timeout: 1m
      load: "true"
      idle: 1ms
      requires: {sleep: coreutils}
    command: echo cost {ready}

  - name: not run by the tests
    mode: full
    pin: "{cpu}"
    variables: {cpu: 0}
    server: {command: sleep 60, ready-port: 1, pin: "{cpu}"}
    command: sleep {reps}
    calibrate: 1s
    optional: true
