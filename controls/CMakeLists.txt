# The classic allocators, each a library to preload: lib/gauntlet/libclassic-NAME.so.

find_package(Threads REQUIRED)

add_library(classic_common OBJECT entries.c heap.c)
# Without -fno-builtin, the compiler may turn the body of calloc into a call to calloc.
target_compile_options(classic_common PUBLIC -fno-builtin -fPIC -fvisibility=hidden)
target_link_libraries(classic_common PUBLIC Threads::Threads)

foreach(design buckets best-fit pages first-fit)
    add_library(classic-${design} MODULE ${design}.c)
    target_link_libraries(classic-${design} PRIVATE classic_common)
    gauntlet_private_part(classic-${design})
endforeach()
