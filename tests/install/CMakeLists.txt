if(NOT GAUNTLET_TOOL OR NOT GAUNTLET_INSTALL OR GAUNTLET_SANITIZE)
    return()
endif()

gauntlet_python_test(install-tree test_tree.py)
gauntlet_python_test(install-setup test_setup.py)
gauntlet_python_test(install-man-pages test_man_pages.py)
gauntlet_python_test(install-completions test_completions.py)
gauntlet_python_test(install-soak soak_routes.py LABELS soak TIMEOUT 1800)

# The tests build these themselves. Here they meet the project's warnings and lint.
add_library(install_consumers OBJECT consumer/extras.c consumer/unaware.c consumer/unaware.cpp)
target_include_directories(install_consumers PRIVATE ${PROJECT_SOURCE_DIR}/include)
