# The programs that the built-in suites measure. They are never sanitized, and are built with
# -fno-builtin so that the compiler leaves every malloc and free in place.

find_package(Threads REQUIRED)

add_library(workload_common STATIC common/workload.c common/own_library.c)
target_include_directories(workload_common PUBLIC common ${PROJECT_SOURCE_DIR}/include)
target_compile_options(workload_common PUBLIC -fno-builtin)
target_link_libraries(workload_common PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

function(gauntlet_workload name)
    list(TRANSFORM ARGN PREPEND ${name}/ OUTPUT_VARIABLE sources)
    add_executable(workload_${name} ${sources})
    set_target_properties(workload_${name} PROPERTIES OUTPUT_NAME ${name})
    target_link_libraries(workload_${name} PRIVATE workload_common)
    gauntlet_private_part(workload_${name})
endfunction()

gauntlet_workload(probe main.c baseline.c speed.c reuse.c fit.c release.c stranded.c)
gauntlet_workload(threads main.c server.c queue.c exchange.c own.c latency.c creep.c)
gauntlet_workload(generated main.c recipe.c words.c job.c run.c)
gauntlet_workload(heap main.c)
gauntlet_workload(pool main.c)
gauntlet_workload(process main.c timing.c calls.c children.c)
gauntlet_workload(tiny main.c)
