if(NOT GAUNTLET_TOOL OR NOT GAUNTLET_INSTALL OR GAUNTLET_SANITIZE)
    return()
endif()

gauntlet_python_test(manual test_manual.py)
gauntlet_python_test(manual-map test_map.py)
gauntlet_python_test(manual-soak soak_manual.py LABELS soak TIMEOUT 1800)

# The tests build it themselves. Here it meets the project's warnings and lint.
add_library(manual_app OBJECT app.c)
