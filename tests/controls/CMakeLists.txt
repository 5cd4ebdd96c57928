if(NOT GAUNTLET_TOOL OR GAUNTLET_SANITIZE)
    return()
endif()

find_package(Threads REQUIRED)
add_executable(classic_stress stress.c)
target_compile_options(classic_stress PRIVATE -fno-builtin)
target_link_libraries(classic_stress PRIVATE Threads::Threads)

foreach(design buckets best-fit pages first-fit)
    add_test(NAME classic-${design}-stress
        COMMAND env LD_PRELOAD=$<TARGET_FILE:classic-${design}> $<TARGET_FILE:classic_stress>)
endforeach()
gauntlet_python_test(classic-known-answers test_known_answers.py)
