# The allocator once more, with its counter of shared locks. bench/locks.sh and the tests build it.
gtmalloc_objects(gtmalloc_counting ${GTMALLOC_CORE_SOURCES})
target_compile_definitions(gtmalloc_counting PRIVATE GT_COUNT_LOCKS)

add_executable(bench_locks locks.c $<TARGET_OBJECTS:gtmalloc_counting>)
target_link_libraries(bench_locks PRIVATE workload_common gtmalloc_uncombined)
