add_library(gauntlet-blame MODULE
    attach.c calls.c census.c sampler.c shadow.c signals.c sites.c tracking.c)
# Exceptions from operator new pass through the tap, and its malloc is not the compiler's own.
target_compile_options(gauntlet-blame PRIVATE
    -fvisibility=hidden -fexceptions -fno-builtin -fno-plt -ftls-model=initial-exec)
target_link_libraries(gauntlet-blame PRIVATE unwinder ${CMAKE_DL_LIBS} -pthread rt)
gauntlet_private_part(gauntlet-blame)
