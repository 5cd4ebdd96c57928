if(NOT GAUNTLET_TOOL OR GAUNTLET_SANITIZE)
    return()
endif()

gauntlet_python_test(rust-crate test_crate.py)
gauntlet_python_test(rust-crate-soak soak_crate.py LABELS soak TIMEOUT 900)
