# The program is not linked to gtmalloc: the tests run it on glibc too.
add_executable(gtmalloc_patterns main.c lean.c huge.c arrays.c limits.c reuse.c release.c
    steady.c bugs.c)
set_target_properties(gtmalloc_patterns PROPERTIES OUTPUT_NAME patterns)
target_link_libraries(gtmalloc_patterns PRIVATE workload_common)
add_dependencies(gtmalloc_patterns bench_locks)

foreach(class Lean Generated HugePages Limits Reuse Release Locks HeapBugs)
    string(TOLOWER ${class} name)
    gtmalloc_python_test(gtmalloc_patterns_${name} patterns.py ${class})
endforeach()
