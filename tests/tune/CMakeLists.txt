if(NOT GAUNTLET_TOOL)
    return()
endif()

gauntlet_unit_test(tune-search SOURCES test_search.c LIBRARIES tune-simulation)
add_custom_target(tune-programs ALL DEPENDS tune-planted tune-rates)
gauntlet_python_test(tune-command test_command.py LABELS tool)
