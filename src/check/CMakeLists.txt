# libgtmalloc-check.so: the heap checker, over gtmalloc's core. Each folder uses those before it.
#   base/     locks, settings, our own mappings, the pages that have been touched
#   state/    a record for each block, call stacks, the libraries that they lie in
#   detect/   guards, the quarantine, bad releases, reports; blocks.c ties them together
#   leaks/    stopping the threads, finding the roots, marking
#   entries/  malloc, new, gt_heap, mcheck; the process's start and end

file(GLOB sources CONFIGURE_DEPENDS */*.c)
gtmalloc_objects(check_objects ${sources})
target_link_libraries(check_objects PRIVATE unwinder)

# The checker has its own malloc, gt_malloc and gt_heap functions, and those of base/checker.h.
add_library(gtmalloc-check MODULE $<TARGET_OBJECTS:check_objects>
    "$<FILTER:$<TARGET_OBJECTS:gtmalloc_core>,EXCLUDE,/(api/malloc|api/heap|no_checker)\\.c\\.o$>"
    "$<FILTER:$<TARGET_OBJECTS:gtmalloc_libc>,EXCLUDE,/malloc\\.c\\.o$>"
    "$<FILTER:$<TARGET_OBJECTS:gtmalloc_shared_only>,INCLUDE,/runtime\\.c\\.o$>")
add_dependencies(gtmalloc-check gtmalloc_core gtmalloc_libc gtmalloc_shared_only)
target_link_libraries(gtmalloc-check PRIVATE unwinder ${CMAKE_DL_LIBS} -pthread)
target_link_options(gtmalloc-check PRIVATE ${GTMALLOC_LINK_OPTIONS}
    LINKER:--no-undefined ${CMAKE_CURRENT_SOURCE_DIR}/bounds.ld)
set_target_properties(gtmalloc-check PROPERTIES
    LINKER_LANGUAGE C LIBRARY_OUTPUT_DIRECTORY ${GAUNTLET_LIB_DIR})
install(TARGETS gtmalloc-check DESTINATION lib COMPONENT tool)
