# The sanitizer pass drives these too, but they are never sanitized: they keep their own malloc.
function(check_subject name)
    add_executable(check_${name} ${ARGN})
    target_compile_options(check_${name} PRIVATE -fno-builtin -fno-optimize-sibling-calls)
    target_link_libraries(check_${name} PRIVATE -pthread ${CMAKE_DL_LIBS})
endfunction()

check_subject(faults faults.c)
check_subject(leaks leaks.c)
check_subject(sound sound.c)
check_subject(mcheck mcheck.c)
check_subject(operators operators.cpp)
check_subject(replaced replaced.cpp)
check_subject(extras extras.c)
target_compile_options(check_operators PRIVATE -fsized-deallocation)
target_compile_options(check_replaced PRIVATE -fsized-deallocation)
target_link_libraries(check_extras PRIVATE gtmalloc)

add_library(check_plugin MODULE plugin.c)
target_compile_options(check_plugin PRIVATE -fno-builtin -fno-optimize-sibling-calls)

gauntlet_python_test(check_reports test_reports.py LABELS tool)
gauntlet_python_test(check_library test_library.py)
gauntlet_python_test(check_programs test_programs.py LABELS soak)
