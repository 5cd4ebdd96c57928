find_package(Threads REQUIRED)

# gtmalloc_test_program(NAME source...): a program that is linked to the shared library.
function(gtmalloc_test_program name)
    add_executable(${name} ${ARGN})
    # A compiler may delete an allocation whose block is never used.
    target_compile_options(${name} PRIVATE -fno-builtin)
    target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
    target_link_libraries(${name} PRIVATE gtmalloc Threads::Threads)
endfunction()

if(GAUNTLET_SANITIZE)
    return()
endif()

gtmalloc_test_program(gtmalloc_stress stress.c)
foreach(seed 1 2 3)
    add_test(NAME gtmalloc_stress_${seed} COMMAND gtmalloc_stress ${seed})
endforeach()
set_tests_properties(gtmalloc_stress_3 PROPERTIES ENVIRONMENT GTMALLOC_HUGE_PAGES=0)

gtmalloc_test_program(gtmalloc_crowd crowd.c)
add_test(NAME gtmalloc_crowd COMMAND gtmalloc_crowd 1 70 4)
add_test(NAME gtmalloc_crowd_few COMMAND gtmalloc_crowd 2 3 40)

gtmalloc_test_program(gtmalloc_lean lean.c)
foreach(case scattered-frees trim-holes small-holes barely-touched grow-without-copy rebuilt-buffer
        rebuilt-in-order stale-sizes letting-go own-cache-lines)
    add_test(NAME gtmalloc_lean_${case} COMMAND gtmalloc_lean ${case})
endforeach()

# It is linked to the allocator's objects, so that it can replace their clock.
add_executable(gtmalloc_dear_pages dear_pages.c)
target_compile_options(gtmalloc_dear_pages PRIVATE -fno-builtin)
target_link_libraries(gtmalloc_dear_pages PRIVATE
    gtmalloc_core gtmalloc_libc gtmalloc_archive_only gtmalloc_uncombined Threads::Threads)
target_link_options(gtmalloc_dear_pages PRIVATE LINKER:--wrap=os_ticks)
foreach(case slabs regions runs mappings fork rest-ends interrupted small-too eager)
    add_test(NAME gtmalloc_dear_pages_${case} COMMAND gtmalloc_dear_pages ${case})
endforeach()
set_tests_properties(gtmalloc_dear_pages_eager PROPERTIES ENVIRONMENT GTMALLOC_HUGE_PAGES=eager)

gtmalloc_test_program(gtmalloc_idle_buffers idle_buffers.c)
add_test(NAME gtmalloc_idle_buffers COMMAND gtmalloc_idle_buffers)

gauntlet_python_test(gtmalloc_probes test_probes.py)
add_subdirectory(portable)

# gtmalloc_python_test(NAME FILE CLASS [SOAK]): one class of a unittest file. With SOAK, it runs in
# `make soak` only, at full length.
function(gtmalloc_python_test name file class)
    cmake_parse_arguments(PARSE_ARGV 3 arg "SOAK" "" "")
    add_test(NAME ${name}
        COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${class})
    set(path ${PROJECT_SOURCE_DIR}/tests/support:${CMAKE_CURRENT_FUNCTION_LIST_DIR})
    set_tests_properties(${name} PROPERTIES TIMEOUT 300
        ENVIRONMENT "GAUNTLET_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${path}")
    if(arg_SOAK)
        set_tests_properties(${name} PROPERTIES LABELS soak TIMEOUT 1800)
        set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT GAUNTLET_SOAK=1)
    endif()
endfunction()

foreach(class Native Musl Aarch64 ThreadSanitizer Fuzzer)
    string(TOLOWER ${class} name)
    gtmalloc_python_test(gtmalloc_${name} platforms.py ${class})
    gtmalloc_python_test(gtmalloc_${name}_soak platforms.py ${class} SOAK)
endforeach()

# platforms.py builds these with other compilers. Here they are only compiled, for the linters.
add_library(gtmalloc_rebuilt_sources OBJECT
    rebuild/fuzz.c rebuild/races.c rebuild/visible_mappings.c)
target_include_directories(gtmalloc_rebuilt_sources PRIVATE . ${PROJECT_SOURCE_DIR}/include)

gtmalloc_python_test(gtmalloc_programs programs.py Programs)
add_subdirectory(hosts)
add_subdirectory(patterns)
add_subdirectory(soak)
