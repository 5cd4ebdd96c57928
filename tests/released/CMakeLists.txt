if(NOT GAUNTLET_TOOL)
    return()
endif()

gauntlet_python_test(released-files test_files.py LABELS tool)
if(NOT GAUNTLET_SANITIZE)
    gauntlet_python_test(released-interface test_interface.py)
endif()
