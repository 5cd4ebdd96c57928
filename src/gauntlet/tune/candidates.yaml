# The settings that `gauntlet tune` tries. To add your own, write a file like this one and pass it
# with --candidates. Gauntlet's docs/tune.md describes the keys.
version: 1
candidates:
  # Setting either threshold stops glibc from adapting both, so the two go together.
  - allocator: glibc
    name: keep-freed
    for: speed
    since: 2.26
    env:
      GLIBC_TUNABLES: glibc.malloc.mmap_threshold=33554432:glibc.malloc.trim_threshold=268435456
  - allocator: glibc
    name: huge-pages
    for: speed
    since: 2.35
    env: {GLIBC_TUNABLES: glibc.malloc.hugetlb=1}
  - allocator: glibc
    name: big-cache
    for: speed
    since: 2.26
    env: {GLIBC_TUNABLES: glibc.malloc.tcache_count=100}
  - allocator: glibc
    name: big-steps
    for: speed
    since: 2.26
    env: {GLIBC_TUNABLES: glibc.malloc.top_pad=16777216}
  # No threshold keeps a block of over 32 MiB in the heap on older releases; only this does.
  - allocator: glibc
    name: no-mmap
    for: speed
    since: 2.26
    env: {GLIBC_TUNABLES: "glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=1073741824"}
  - allocator: glibc
    name: one-arena
    for: memory
    since: 2.26
    env: {GLIBC_TUNABLES: glibc.malloc.arena_max=1}
  - allocator: glibc
    name: two-arenas
    for: memory
    since: 2.26
    env: {GLIBC_TUNABLES: glibc.malloc.arena_max=2}
  # The default, but fixed: left alone, it rises with each mapped block that is freed.
  - allocator: glibc
    name: map-large
    for: memory
    since: 2.26
    env: {GLIBC_TUNABLES: glibc.malloc.mmap_threshold=131072}

  - allocator: gtmalloc
    name: no-huge-pages
    for: memory
    env: {GTMALLOC_HUGE_PAGES: 0}
  - allocator: gtmalloc
    name: background
    for: memory
    env: {GTMALLOC_BACKGROUND: 1}

  - allocator: jemalloc
    name: huge-pages
    for: speed
    since: 5.1
    env: {MALLOC_CONF: "thp:always,metadata_thp:auto"}
  - allocator: jemalloc
    name: slow-decay
    for: speed
    since: 5.0
    env: {MALLOC_CONF: "dirty_decay_ms:30000"}
  - allocator: jemalloc
    name: background
    since: 5.0
    env: {MALLOC_CONF: "background_thread:true"}
  - allocator: jemalloc
    name: arena-per-cpu
    since: 5.0
    env: {MALLOC_CONF: "percpu_arena:percpu"}
  - allocator: jemalloc
    name: no-decay-delay
    for: memory
    since: 5.0
    env: {MALLOC_CONF: "dirty_decay_ms:0"}
  - allocator: jemalloc
    name: fast-decay
    for: memory
    since: 5.0
    env: {MALLOC_CONF: "dirty_decay_ms:1000"}
  - allocator: jemalloc
    name: one-arena
    for: memory
    env: {MALLOC_CONF: "narenas:1"}
  - allocator: jemalloc
    name: two-arenas
    for: memory
    env: {MALLOC_CONF: "narenas:2"}
  - allocator: jemalloc
    name: small-cache
    for: memory
    since: 5.3
    env: {MALLOC_CONF: "tcache_max:4096"}
  - allocator: jemalloc
    name: small-cache
    for: memory
    before: 5.3
    env: {MALLOC_CONF: "lg_tcache_max:12"}

  - allocator: mimalloc
    name: never-purge
    for: speed
    since: 2.1.2
    env: {MIMALLOC_PURGE_DELAY: -1}
  - allocator: mimalloc
    name: slow-purge
    for: speed
    since: 2.0.4
    before: 2.1.2
    env: {MIMALLOC_DECOMMIT_DELAY: 30000}
  - allocator: mimalloc
    name: huge-pages
    for: speed
    since: 2.1.2
    env: {MIMALLOC_ALLOW_LARGE_OS_PAGES: 1}
  - allocator: mimalloc
    name: huge-pages
    for: speed
    before: 2.1.2
    env: {MIMALLOC_LARGE_OS_PAGES: 1}
  - allocator: mimalloc
    name: purge-at-once
    for: memory
    since: 2.1.2
    env: {MIMALLOC_PURGE_DELAY: 0}
  - allocator: mimalloc
    name: purge-at-once
    for: memory
    since: 2.0.4
    before: 2.1.2
    env: {MIMALLOC_DECOMMIT_DELAY: 0}
  - allocator: mimalloc
    name: no-huge-pages
    for: memory
    since: 2.2.6
    before: 3
    env: {MIMALLOC_ALLOW_THP: 0}
  - allocator: mimalloc
    name: no-huge-pages
    for: memory
    since: 3.1.6
    env: {MIMALLOC_ALLOW_THP: 0}
  - allocator: mimalloc
    name: lazy-commit
    for: memory
    since: 2.1.2
    env: {MIMALLOC_ARENA_EAGER_COMMIT: 0}

  - allocator: tcmalloc
    name: big-caches
    for: speed
    env: {TCMALLOC_MAX_TOTAL_THREAD_CACHE_BYTES: 268435456}
  - allocator: tcmalloc
    name: never-release
    for: speed
    env: {TCMALLOC_RELEASE_RATE: 0}
  - allocator: tcmalloc
    name: decommit
    for: memory
    env: {TCMALLOC_AGGRESSIVE_DECOMMIT: 1}
  - allocator: tcmalloc
    name: fast-release
    for: memory
    env: {TCMALLOC_RELEASE_RATE: 10}
