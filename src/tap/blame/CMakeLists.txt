add_library(gauntlet-blame MODULE
    attach.c calls.c census.c sampler.c shadow.c signals.c sites.c sleeps.c tracking.c
    ../modules.c)
target_link_libraries(gauntlet-blame PRIVATE entry unwinder rt)
gauntlet_private_part(gauntlet-blame)
