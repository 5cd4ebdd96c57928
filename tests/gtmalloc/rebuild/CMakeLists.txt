# Builds the allocator and its tests with another compiler or a sanitizer. rebuild.py drives it.
cmake_minimum_required(VERSION 3.20)
project(Rebuild LANGUAGES C)

add_subdirectory(../../.. gauntlet EXCLUDE_FROM_ALL)
add_compile_definitions(_GNU_SOURCE)

# The core has only gt_ names, so a sanitizer's runtime keeps the process's malloc.
function(program_on_core name)
    add_executable(${name} ${ARGN} $<TARGET_OBJECTS:gtmalloc_core>)
    target_include_directories(${name} PRIVATE .. ${Gauntlet_SOURCE_DIR}/include)
    target_link_libraries(${name} PRIVATE gtmalloc_uncombined -pthread)
endfunction()

if(CMAKE_C_FLAGS MATCHES "sanitize=thread")
    program_on_core(stress ../stress.c visible_mappings.c)
    program_on_core(races races.c visible_mappings.c)
    target_link_options(stress PRIVATE LINKER:--wrap=syscall)
    target_link_options(races PRIVATE LINKER:--wrap=syscall)
elseif(CMAKE_C_FLAGS MATCHES "sanitize=fuzzer")
    program_on_core(fuzz fuzz.c)
    target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
else()
    add_subdirectory(../portable portable)
endif()
