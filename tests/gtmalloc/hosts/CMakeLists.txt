# Programs and libraries that share a process with gtmalloc. Most are not linked to it.

include_directories(..)
add_compile_options(-fno-builtin)

foreach(name host misuse own_malloc wrapped)
    add_executable(hosts_${name} ${name}.c)
    target_link_libraries(hosts_${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endforeach()
add_library(hosts_wrapper MODULE wrapper.c)
add_executable(hosts_secure secure.c)
target_link_libraries(hosts_secure PRIVATE gtmalloc_static)

foreach(replaces NOTHING BASIC ALIGNED)
    string(TOLOWER ${replaces} name)
    add_library(operators_${name}_object OBJECT operators.cpp)
    set_target_properties(operators_${name}_object PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_compile_definitions(operators_${name}_object PRIVATE REPLACES_${replaces})
    target_compile_options(operators_${name}_object PRIVATE -O1 -g0 -fsized-deallocation
        $<$<CXX_COMPILER_ID:GNU>:-Wno-sized-deallocation -Wno-mismatched-new-delete>)
    add_executable(operators_replacing_${name} $<TARGET_OBJECTS:operators_${name}_object>)
endforeach()

set(operators $<TARGET_OBJECTS:operators_nothing_object>)
add_executable(operators_linked ${operators})
target_link_libraries(operators_linked PRIVATE gtmalloc)
add_executable(operators_static ${operators})
target_link_libraries(operators_static PRIVATE gtmalloc_static -static)
add_library(operators_plugin MODULE ${operators})
add_library(operators_plugin_with_runtime MODULE ${operators})
target_link_options(operators_plugin_with_runtime PRIVATE -static-libstdc++)

foreach(class Symbols Operators Neighbours Misuse)
    string(TOLOWER ${class} name)
    gtmalloc_python_test(gtmalloc_${name} hosts.py ${class})
endforeach()
gtmalloc_python_test(gtmalloc_guest hosts.py Guest)
