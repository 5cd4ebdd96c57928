# The programs behind bench/api.sh, which builds them on request.
enable_language(CXX)

add_executable(bench_pool EXCLUDE_FROM_ALL pool.c)
add_executable(bench_heap EXCLUDE_FROM_ALL heap.cpp kernel_time.c)
set_target_properties(bench_heap PROPERTIES ENABLE_EXPORTS ON)
foreach(program bench_pool bench_heap)
    # The loops are a few instructions long, so where they fall in a cache line would decide a race.
    target_compile_options(${program} PRIVATE
        -fno-builtin-malloc -fno-builtin-free -falign-functions=64)
    target_link_libraries(${program} PRIVATE gtmalloc ${CMAKE_DL_LIBS})
endforeach()
