# The list of an allocator's entry points, and what is made from it. It needs libc alone.

# Linking `entry` gives a preloaded library the list, and the flags that its entry points need:
# exceptions from operator new pass through them, and their malloc is not the compiler's own.
add_library(entry STATIC redirect.c runtime.c)
set_target_properties(entry PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(entry PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_compile_options(entry PUBLIC -fvisibility=hidden -fexceptions -fno-builtin -fno-plt
    -ftls-model=initial-exec $<$<C_COMPILER_ID:Clang>:-fsemantic-interposition>)
target_link_libraries(entry PUBLIC ${CMAKE_DL_LIBS} -pthread)

add_library(entry_derived OBJECT derived.c)
set_target_properties(entry_derived PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(entry_derived PUBLIC entry)

# The tool preloads this behind an allocator that has no operator new, such as glibc.
add_library(gauntlet-derived MODULE)
target_link_libraries(gauntlet-derived PRIVATE entry_derived)
gauntlet_private_part(gauntlet-derived)
