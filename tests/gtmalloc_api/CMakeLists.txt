# gtmalloc.h and the GTMALLOC_ variables. This folder's name sorts after gtmalloc, whose helpers it
# uses.
if(GAUNTLET_SANITIZE)
    return()
endif()

find_package(Threads REQUIRED)

gtmalloc_test_program(api_cases ../gtmalloc/portable/cases.c heaps.c limit.c pools.c statistics.c)
target_include_directories(api_cases PRIVATE ../gtmalloc/portable)
add_test(NAME api_cases COMMAND api_cases)

gtmalloc_test_program(api_subject subject.c)
add_executable(api_subject_static subject.c)
target_compile_options(api_subject_static PRIVATE -fno-builtin)
target_include_directories(api_subject_static PRIVATE ../gtmalloc)
target_link_libraries(api_subject_static PRIVATE gtmalloc_static -static -pthread)
gauntlet_python_test(api_options test_options.py)

# These also show that the headers are standard C11 and C++17.
set(strict -pedantic-errors -Werror -Wconversion -Wsign-conversion -Wcast-qual -Wcast-align
    "$<$<COMPILE_LANGUAGE:CXX>:-Wold-style-cast;-Wzero-as-null-pointer-constant>")
gtmalloc_test_program(api_cxx cxx.cpp)
add_test(NAME api_cxx COMMAND api_cxx)

add_subdirectory(${PROJECT_SOURCE_DIR}/examples ${PROJECT_BINARY_DIR}/examples)
foreach(program api_cxx ${GTMALLOC_EXAMPLES})
    set_target_properties(${program} PROPERTIES C_EXTENSIONS OFF CXX_EXTENSIONS OFF)
    target_compile_options(${program} PRIVATE ${strict})
endforeach()

function(example_prints name pattern)
    add_test(NAME example_${name} COMMAND example_${name})
    set_tests_properties(example_${name} PROPERTIES PASS_REGULAR_EXPRESSION "^${pattern}\n$")
endfunction()
example_prints(scratch_pool "10000 lines took 2 buffers")
example_prints(request_heap "request of 100 items: served.*100000 items: refused.*50 items: served")
example_prints(buffer_heap "[0-9]+ messages fit\nand one more once another is freed")
example_prints(memory_limit "made 200 pages, and emptied the cache [1-9][0-9]* times\n.*in_use.*")
example_prints(containers "1000 squares in [1-9][0-9]+ bytes")
