# Outside this project: cc scratch_pool.c -lgtmalloc
set(examples)
foreach(file buffer_heap.c containers.cpp memory_limit.c request_heap.c scratch_pool.c)
    get_filename_component(name ${file} NAME_WE)
    add_executable(example_${name} ${file})
    target_link_libraries(example_${name} PRIVATE gtmalloc)
    list(APPEND examples example_${name})
endforeach()
set(GTMALLOC_EXAMPLES ${examples} PARENT_SCOPE)
