# libgtmalloc-check.so: the heap checker, over gtmalloc's core. Each folder uses those before it.
#   base/     locks, settings, our own mappings, the pages that have been touched
#   state/    a record for each block, call stacks, the libraries that they lie in
#   detect/   guards, the quarantine, bad releases, reports; blocks.c ties them together
#   leaks/    stopping the threads, finding the roots, marking
#   entries/  malloc, new, gt_heap, mcheck; the process's start and end

# The core's allocation functions, as plain_*: the checker's own take their names.
set(core ${PROJECT_SOURCE_DIR}/src/gtmalloc)
gtmalloc_objects(check_plain ${core}/api/malloc.c ${core}/api/heap.c)
foreach(name malloc calloc aligned_alloc realloc free usable_size heap_new heap_new_in heap_alloc
        heap_calloc heap_aligned_alloc heap_realloc heap_free heap_set_limit heap_used heap_walk
        heap_destroy)
    target_compile_definitions(check_plain PRIVATE gt_${name}=plain_${name})
endforeach()
target_compile_definitions(check_plain PRIVATE heap_trim=plain_heap_trim)

file(GLOB sources CONFIGURE_DEPENDS */*.c)
gtmalloc_objects(check_objects ${sources})
target_link_libraries(check_objects PRIVATE unwinder)

add_library(gtmalloc-check MODULE
    $<TARGET_OBJECTS:check_objects> $<TARGET_OBJECTS:check_plain>
    "$<FILTER:$<TARGET_OBJECTS:gtmalloc_core>,EXCLUDE,/api/(malloc|heap)\\.c\\.o$>"
    "$<FILTER:$<TARGET_OBJECTS:gtmalloc_libc>,INCLUDE,/mallinfo\\.c\\.o$>"
    "$<FILTER:$<TARGET_OBJECTS:gtmalloc_new>,INCLUDE,/runtime\\.c\\.o$>")
add_dependencies(gtmalloc-check gtmalloc_core gtmalloc_libc gtmalloc_new)
target_link_libraries(gtmalloc-check PRIVATE unwinder ${CMAKE_DL_LIBS} -pthread)
# The wraps are how we learn of the core's mappings, forks and limit handler, at no cost to the core.
set(script ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(gtmalloc-check PRIVATE ${GTMALLOC_LINK_OPTIONS}
    LINKER:--version-script=${script} LINKER:--no-undefined ${CMAKE_CURRENT_SOURCE_DIR}/bounds.ld
    LINKER:--wrap=os_map,--wrap=os_unmap,--wrap=os_remap,--wrap=meta_at_fork
    LINKER:--wrap=reclaim_set_handler)
set_target_properties(gtmalloc-check PROPERTIES
    LINKER_LANGUAGE C LINK_DEPENDS ${script} LIBRARY_OUTPUT_DIRECTORY ${GAUNTLET_LIB_DIR})
install(TARGETS gtmalloc-check DESTINATION lib COMPONENT tool)
