# Layers, each over those before it: base, pages, arena, thread, alloc, api, libc.

set(core_sources
    base/lock.c base/meta.c base/no_checker.c base/os.c base/text.c base/sparing.c
    pages/map.c pages/pages.c pages/release.c pages/retention.c pages/runs.c pages/space.c
    arena/arena.c arena/block.c arena/bounds.c arena/buffer.c arena/chain.c arena/density.c
    arena/direct.c arena/fault_cost.c arena/fit.c arena/forecast.c arena/frontier.c arena/giving.c
    arena/huge_blocks.c arena/large.c arena/large_resize.c arena/large_span.c arena/lending.c
    arena/marks.c arena/medium.c arena/mixed.c arena/promotion.c arena/region_forecast.c
    arena/slab.c arena/small.c arena/spare_runs.c arena/sparse.c arena/tenancy.c arena/units.c
    arena/walk.c
    thread/aligned_cache.c thread/cache.c thread/depot.c thread/large_cache.c thread/medium_cache.c
    thread/takeback.c thread/thread.c
    alloc/alloc.c alloc/background.c alloc/bypass.c alloc/foreign.c alloc/heap.c
    alloc/reclaim.c alloc/resize.c alloc/samples.c
    api/buffer_heap.c api/control.c api/heap.c api/malloc.c api/options.c api/pool.c api/process.c
    api/profile.c api/stats.c api/stats_print.c)
list(TRANSFORM core_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set(GTMALLOC_CORE_SOURCES ${core_sources} CACHE INTERNAL "")

# musl-gcc has glibc's unwinder, which does not link with musl: the profile then has no stacks.
include(CheckCSourceCompiles)
set(CMAKE_REQUIRED_LINK_OPTIONS -static-libgcc)
check_c_source_compiles("#include <unwind.h>
    int main(int count, char **arguments) { return _Unwind_Backtrace(0, arguments + count); }"
    GTMALLOC_HAS_UNWINDER)
unset(CMAKE_REQUIRED_LINK_OPTIONS)

# gtmalloc_objects(NAME source...): compiles sources as part of the allocator.
function(gtmalloc_objects name)
    add_library(${name} OBJECT ${ARGN})
    set_target_properties(${name} PROPERTIES
        POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden INTERPROCEDURAL_OPTIMIZATION OFF)
    target_include_directories(${name} PRIVATE
        ${CMAKE_CURRENT_FUNCTION_LIST_DIR} ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
    target_compile_definitions(${name} PRIVATE GTMALLOC_VERSION="${PROJECT_VERSION}"
        GTMALLOC_HAS_UNWINDER=$<BOOL:${GTMALLOC_HAS_UNWINDER}>)
    # -fno-builtin-*: a compiler would turn malloc and memset inside calloc into a call to calloc.
    # -fexceptions: std::bad_alloc is thrown through our frames.
    # -fno-lto: gtmalloc_combine needs machine code.
    # -fno-sanitize: in a project that uses AddressSanitizer, we run before its shadow exists.
    target_compile_options(${name} PRIVATE
        -fno-builtin-malloc -fno-builtin-calloc -fno-builtin-realloc -fno-builtin-free
        -fno-builtin-aligned_alloc -fno-builtin-memset -fno-builtin-memcpy
        -fexceptions -fno-strict-aliasing -fno-plt -fno-lto -fno-sanitize=address)
    if(CMAKE_C_COMPILER_ID STREQUAL Clang)
        target_compile_options(${name} PRIVATE -fsemantic-interposition)
    endif()
endfunction()

# gtmalloc_combine(NAME objects...): links object libraries into the one object ${NAME_OBJECT}, whose
# inner names are local. A static link then takes all of it or none, and no name can clash.
function(gtmalloc_combine name)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
    set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/combine.ld)
    list(TRANSFORM ARGN REPLACE "(.+)" "$<TARGET_OBJECTS:\\1>" OUTPUT_VARIABLE parts)
    add_custom_command(OUTPUT ${object}
        COMMAND ${CMAKE_LINKER} -r -T ${script} -o ${object} ${parts}
        COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${object}
        DEPENDS ${ARGN} ${parts} ${script} COMMAND_EXPAND_LISTS VERBATIM)
    set(${name}_OBJECT ${object} PARENT_SCOPE)
endfunction()

# For a program that links the objects as they are: stand-ins for the symbols of combine.ld.
add_library(gtmalloc_uncombined INTERFACE)
target_link_options(gtmalloc_uncombined INTERFACE
    LINKER:--defsym,gtmalloc_text_start=main LINKER:--defsym,gtmalloc_text_end=main)

# The core has the gt_ names only; the checker and the sanitized tests build on it.
gtmalloc_objects(gtmalloc_core ${core_sources})
gtmalloc_objects(gtmalloc_libc
    libc/malloc.c libc/mallinfo.c libc/atfork.c libc/bindings.c ../entry/redirect.c)
# The archive has no operators: without dlsym, the runtime's own are the correct ones.
gtmalloc_objects(gtmalloc_shared_only libc/new.c libc/loader.c ../entry/runtime.c)
gtmalloc_objects(gtmalloc_archive_only libc/archive.c)

gtmalloc_combine(shared gtmalloc_libc gtmalloc_shared_only gtmalloc_core)
gtmalloc_combine(gtmalloc gtmalloc_libc gtmalloc_archive_only gtmalloc_core)

add_library(gtmalloc SHARED ${shared_OBJECT})
add_library(gtmalloc_static STATIC ${gtmalloc_OBJECT})
set_target_properties(gtmalloc gtmalloc_static PROPERTIES
    OUTPUT_NAME gtmalloc LINKER_LANGUAGE C
    LIBRARY_OUTPUT_DIRECTORY ${GAUNTLET_LIB_DIR} ARCHIVE_OUTPUT_DIRECTORY ${GAUNTLET_LIB_DIR})
set_target_properties(gtmalloc PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

# For the Rust crate: the gt_ functions alone, which leave the process's malloc as it is.
gtmalloc_combine(own_names gtmalloc_core)
add_library(gtmalloc-own-names STATIC EXCLUDE_FROM_ALL ${own_names_OBJECT})
set_target_properties(gtmalloc-own-names PROPERTIES
    LINKER_LANGUAGE C ARCHIVE_OUTPUT_DIRECTORY ${GAUNTLET_LIB_DIR})

# nodelete: a thread may end after dlclose, and run our destructor for its cache.
# static-libgcc: the profile's unwinder comes along, so libc is the only dependency.
# noseparate-code: two segments to map instead of four, which takes 3% off a small program's start.
set(GTMALLOC_LINK_OPTIONS
    LINKER:-z,nodelete LINKER:-z,now LINKER:-z,initfirst LINKER:-z,noseparate-code
    LINKER:--build-id LINKER:--exclude-libs,ALL -static-libgcc CACHE INTERNAL "")
target_link_options(gtmalloc PRIVATE ${GTMALLOC_LINK_OPTIONS})
target_link_libraries(gtmalloc PRIVATE ${CMAKE_DL_LIBS} -pthread)

foreach(library gtmalloc gtmalloc_static)
    target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endforeach()

add_library(gtmalloc::gtmalloc ALIAS gtmalloc)
add_library(gtmalloc::static ALIAS gtmalloc_static)
set_target_properties(gtmalloc_static PROPERTIES EXPORT_NAME static)

# A linker leaves out a library that the program's own code never calls, as in much C++.
target_link_options(gtmalloc INTERFACE
    "SHELL:-Wl,--push-state,--no-as-needed \"$<TARGET_FILE:gtmalloc::gtmalloc>\" -Wl,--pop-state")
target_link_options(gtmalloc_static INTERFACE LINKER:--undefined=gt_version)
target_link_libraries(gtmalloc_static INTERFACE -pthread)
