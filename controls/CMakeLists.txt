# The classic allocators, each a library to preload: lib/gauntlet/libclassic-NAME.so.

add_library(classic_common OBJECT entries.c heap.c)
set_target_properties(classic_common PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(classic_common PUBLIC entry)

foreach(design buckets best-fit pages first-fit)
    add_library(classic-${design} MODULE ${design}.c)
    target_link_libraries(classic-${design} PRIVATE classic_common entry_derived)
    gauntlet_private_part(classic-${design})
endforeach()
