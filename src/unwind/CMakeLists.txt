# For libraries that live in a measured or checked program. It needs libc and libgcc alone.
add_library(unwinder STATIC rules.c unwind.c)
set_target_properties(unwinder PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(unwinder PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_compile_options(unwinder PRIVATE -fexceptions)
# A private copy of libgcc knows no frames registered at run time, so it never calls malloc.
target_link_options(unwinder INTERFACE -static-libgcc LINKER:--exclude-libs,ALL)
