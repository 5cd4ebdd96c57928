if(NOT GAUNTLET_TOOL)
    return()
endif()

gauntlet_unit_test(tune-search SOURCES test_search.c simulation.c LIBRARIES gauntlet_tune)
add_executable(tune-rates rates.c simulation.c)
gauntlet_tool_code(tune-rates)
target_link_libraries(tune-rates PRIVATE gauntlet_tune)

add_executable(tune-planted planted.c)
target_compile_options(tune-planted PRIVATE -fno-builtin)
target_link_libraries(tune-planted PRIVATE -pthread)

gauntlet_python_test(tune-command test_command.py LABELS tool)
