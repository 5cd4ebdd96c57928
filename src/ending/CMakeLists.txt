# libgauntlet-ending.so: what `gauntlet run` preloads so that a signal does not lose the reports.
add_library(gauntlet-ending MODULE ending.c)
target_compile_options(gauntlet-ending PRIVATE -fvisibility=hidden)
target_link_libraries(gauntlet-ending PRIVATE unwinder ${CMAKE_DL_LIBS} -pthread rt)
gauntlet_private_part(gauntlet-ending)
