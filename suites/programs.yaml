version: 1
description: Eleven real programs, from a circuit simulator to a C++ compiler

directory: "{suites}/programs"
proof: {quick: once}
turns: true

benchmarks:
  - name: ngspice
    command: ngspice -b chain.cir
    requires: {ngspice: ngspice}
    expect: '^maximum\('

  - name: lua
    command: lua5.4 trees.lua
    requires: {lua5.4: lua5.4}

  - name: python
    command: /usr/bin/python3 records.py
    requires: {/usr/bin/python3: python3}
    # Python would otherwise serve small blocks itself.
    env: {PYTHONMALLOC: malloc}

  - name: sqlite
    command: 'sqlite3 :memory: ".read orders.sql"'
    requires: {sqlite3: sqlite3}

  - name: jq
    command: jq -n -f groups.jq
    requires: {jq: jq}

  - name: clang
    command: clang++ -fsyntax-only containers.cpp
    requires: {clang++: clang}

  # --quick leaves out the rest.
  - name: yosys
    mode: default
    command: yosys -q -p "read_verilog multiply.v; synth -noabc -flatten -top top"
    requires: {yosys: yosys}

  - name: ruby
    mode: default
    command: ruby orders.rb
    requires: {ruby: ruby}

  - name: pandas
    mode: default
    command: /usr/bin/python3 frames.py
    requires: {/usr/lib/python3/dist-packages/pandas: python3-pandas}

  - name: xsltproc
    mode: default
    command: xsltproc catalog.xsl catalog.xsl
    requires: {xsltproc: xsltproc}

  - name: node
    mode: default
    command: node buffers.js
    requires: {node: nodejs}
