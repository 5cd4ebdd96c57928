# The programs that run on every platform, each linked to the shared library and statically.

include(CheckSymbolExists)
check_symbol_exists(__GLIBC__ stdio.h HAVE_GLIBC)

function(gtmalloc_portable_program name)
    add_library(${name}_objects OBJECT ${ARGN})
    target_compile_options(${name}_objects PRIVATE -fno-builtin)
    target_include_directories(${name}_objects PRIVATE .. ${Gauntlet_SOURCE_DIR}/include)
    add_executable(${name}_shared)
    target_link_libraries(${name}_shared PRIVATE ${name}_objects gtmalloc -pthread)
    add_executable(${name}_static)
    target_link_libraries(${name}_static PRIVATE ${name}_objects gtmalloc_static -static -pthread)
endfunction()

set(cases cases.c contract.c double_free.c forks.c kernel.c threads.c)
if(HAVE_GLIBC)
    # musl declares none of the control functions, and runs no .preinit_array.
    list(APPEND cases control.c)
    gtmalloc_portable_program(first_call first_call.c)
endif()
gtmalloc_portable_program(cases ${cases})
gtmalloc_portable_program(faults faults.c)
gtmalloc_portable_program(stress ../stress.c)
