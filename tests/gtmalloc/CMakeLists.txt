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

gtmalloc_test_program(gtmalloc_lean lean.c)
foreach(case scattered-frees trim-holes small-holes barely-touched grow-without-copy rebuilt-buffer
        own-cache-lines)
    add_test(NAME gtmalloc_lean_${case} COMMAND gtmalloc_lean ${case})
endforeach()
gauntlet_python_test(gtmalloc_probes test_probes.py)
