cmake_minimum_required(VERSION 3.20)
project(Gauntlet VERSION 0.1.0 LANGUAGES C)

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" top_level)
option(GAUNTLET_TOOL "Build the gauntlet command; off builds the allocator alone" ${top_level})
option(GAUNTLET_INSTALL "Add the allocator to the install target" ${top_level})
option(GAUNTLET_TESTS "Build the tests" OFF)
option(GAUNTLET_BENCH "Add the targets that bench/api.sh builds" OFF)
option(GAUNTLET_SANITIZE "Build the tool with AddressSanitizer and UBSan" OFF)
option(GAUNTLET_WERROR "Treat compiler warnings as errors" OFF)

if(top_level AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/Conventions.cmake)

add_subdirectory(src/gtmalloc)

if(GAUNTLET_TOOL)
    add_subdirectory(src/entry)
    add_subdirectory(src/unwind)
    add_subdirectory(src/check)
    add_subdirectory(src/tap)
    add_subdirectory(src/ending)
    add_subdirectory(src/gauntlet)
    add_subdirectory(bench/tune EXCLUDE_FROM_ALL)
    add_subdirectory(suites)
    add_subdirectory(controls)
    add_subdirectory(bench/locks EXCLUDE_FROM_ALL)
endif()

if(GAUNTLET_BENCH OR GAUNTLET_TESTS)
    add_subdirectory(bench/api)
endif()

if(GAUNTLET_INSTALL AND NOT GAUNTLET_SANITIZE)
    add_subdirectory(packaging)
endif()

if(GAUNTLET_TESTS)
    enable_testing()
    include(cmake/Testing.cmake)
endif()
