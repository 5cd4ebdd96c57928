if(NOT GAUNTLET_TOOL OR GAUNTLET_SANITIZE)
    return()
endif()

add_compile_options(-fno-builtin $<$<COMPILE_LANGUAGE:CXX>:-fsized-deallocation>)

add_executable(entry-calls calls.cpp)
add_executable(entry-calls-static calls.cpp)
target_link_libraries(entry-calls-static PRIVATE gtmalloc_static)
add_library(entry-rival SHARED rival.cpp)
add_executable(entry-calls-rival calls.cpp)
target_link_libraries(entry-calls-rival PRIVATE entry-rival)
add_library(entry-pool SHARED rival.cpp)
target_compile_definitions(entry-pool PRIVATE ONLY_OPERATORS)
add_executable(entry-calls-pool calls.cpp)
target_link_libraries(entry-calls-pool PRIVATE entry-pool)
add_library(entry-thorough MODULE thorough.c)

gauntlet_python_test(entry-points test_entry_points.py)
