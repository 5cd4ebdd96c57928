if(NOT TARGET gauntlet_read)
    return()
endif()

add_executable(show_result show_result.c)
gauntlet_tool_code(show_result)
target_link_libraries(show_result PRIVATE gauntlet_read)

# The same, with the limits on samples, series and JSON values within a small file's reach.
set(read ${PROJECT_SOURCE_DIR}/src/gauntlet/read/scan)
add_executable(show_small_result show_result.c ${read}/reader.c ${read}/json_parse.c)
gauntlet_tool_code(show_small_result)
target_compile_definitions(show_small_result PRIVATE COUNT_DIVISOR=10000)
target_link_libraries(show_small_result PRIVATE gauntlet_read)

foreach(topic text_formats json_formats harnesses tables meaning
        kept_files shared_files round_trip counts)
    gauntlet_python_test(read_${topic} test_${topic}.py LABELS tool)
endforeach()

# The project's compiler checks the fuzzer's source. The fuzzer itself needs clang, and has its own
# sanitizers, so one build of it serves.
add_library(fuzz_read_source OBJECT fuzz_read.c)
gauntlet_tool_code(fuzz_read_source)
if(GAUNTLET_SANITIZE OR GAUNTLET_WERROR)
    return()
endif()

find_program(FUZZ_COMPILER clang REQUIRED)
set(tool ${PROJECT_SOURCE_DIR}/src/gauntlet)
file(GLOB_RECURSE fuzzed CONFIGURE_DEPENDS
    ${tool}/base/*.[ch] ${tool}/model/*.[ch] ${tool}/read/*.[ch])
set(sources ${fuzzed})
list(FILTER sources INCLUDE REGEX "\\.c$")
pkg_check_modules(FUZZ_JANSSON REQUIRED jansson)
add_custom_command(OUTPUT fuzz_read
    COMMAND ${FUZZ_COMPILER} -gline-tables-only -D_GNU_SOURCE -I${tool} ${FUZZ_JANSSON_CFLAGS}
        -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
        ${CMAKE_CURRENT_SOURCE_DIR}/fuzz_read.c ${sources} ${FUZZ_JANSSON_LDFLAGS} -lm -o fuzz_read
    DEPENDS fuzz_read.c ${fuzzed})
add_custom_target(fuzzer ALL DEPENDS fuzz_read)

set(fuzz sh ${CMAKE_CURRENT_SOURCE_DIR}/fuzz.sh ${CMAKE_CURRENT_BINARY_DIR}/fuzz_read)
add_test(NAME read_fuzz COMMAND ${fuzz} -seed=1 -runs=200)
add_test(NAME read_fuzz_long COMMAND ${fuzz} -max_total_time=40)
set_tests_properties(read_fuzz PROPERTIES TIMEOUT 300)
set_tests_properties(read_fuzz_long PROPERTIES LABELS soak TIMEOUT 1800)
