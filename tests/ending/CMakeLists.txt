if(NOT GAUNTLET_TOOL)
    return()
endif()

add_executable(ending-service service.c)
target_compile_options(ending-service PRIVATE -fno-builtin)
target_link_libraries(ending-service PRIVATE -pthread)

gauntlet_python_test(ending test_ending.py LABELS tool)
