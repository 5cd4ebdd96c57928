version: 1
description: Six real programs, from a circuit simulator to a C++ compiler

directory: "{suites}/programs"
proof: {quick: once}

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
