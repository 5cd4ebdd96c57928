if(NOT GAUNTLET_TOOL)
    return()
endif()

gauntlet_python_test(revisions test_revisions.py LABELS tool)
